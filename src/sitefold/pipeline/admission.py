"""The seen test: put a batch of URLs to the rules and the frontier, and make a job for each that is news."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from sitefold.events import Event
from sitefold.model.records import Discovery, Look, Source, State
from sitefold.pipeline.job import Job, job_for
from sitefold.pipeline.ports import Frontier
from sitefold.policy.admission import discovered
from sitefold.policy.rules import Rules
from sitefold.urls.shapes import shape_of

_MAX_REMEMBERED = 100_000


class Admission:
    def __init__(self, frontier: Frontier, rules: Rules) -> None:
        self._frontier = frontier
        self._rules = rules
        # Most links are known, and need not reach the frontier: the best trail of each, by the marks that it came with.
        self._trails = defaultdict[object, dict[str, tuple[int, int, str]]](dict)

    async def admit(self, urls: Sequence[str], found: Discovery) -> list[Job[Event]]:
        if found.look and not self._rules.logged_in:  # it would only cost a write
            found = replace(found, look=Look.PLAIN)
        if not found.vouched:
            return await self._admit(urls, found)
        # To vouch for a URL without a shape would only cost a write.
        shaped = dict.fromkeys(filter(shape_of, urls))
        others = [url for url in urls if url not in shaped]
        return await self._admit(others, replace(found, vouched=False)) + await self._admit(list(shaped), found)

    async def _admit(self, urls: Sequence[str], found: Discovery) -> list[Job[Event]]:
        trails = self._trails[found.marks]
        if not self._may_add_more_than_a_trail(found):
            trail = found.trail
            urls = [url for url in urls if (known := trails.get(url)) is None or trail < known]
        if not urls:
            return []
        if len(trails) >= _MAX_REMEMBERED:
            trails.clear()

        jobs = []
        for old, new in await self._frontier.add(
            urls, found, lambda url, old: discovered(url, old, found, self._rules)
        ):
            trails[new.url] = new.found.trail
            if old is None or old.state is not new.state:
                jobs.append(job_for(new, silent=new.state is State.FETCHED))
        return jobs

    def _may_add_more_than_a_trail(self, found: Discovery) -> bool:
        """A redirect brings its rank, and a sitemap may list a URL that lies too deep by way of links."""
        may_be_shallower = found.source is not Source.START_URL and self._rules.settings.max_depth is not None
        return bool(found.via) or may_be_shallower
