"""When nothing is queued or under way: take the decisions that had to wait for that, one kind at a time."""

from sitefold.pipeline.crawl import Crawl
from sitefold.pipeline.dispatch import recheck
from sitefold.pipeline.ports import WaitingUrls
from sitefold.pipeline.verdicts import judge_pages
from sitefold.pipeline.waves import release_wave
from sitefold.policy.ending import Waiting, next_to_decide, room_left


async def decide_next(crawl: Crawl, waiting: WaitingUrls) -> bool:
    """Return False once the crawl is over."""
    match next_to_decide(kinds := waiting.kinds()):
        case Waiting.NEWLY_IN_SCOPE:
            await recheck(crawl, waiting.newly_in_scope())
        case Waiting.DOUBTFUL:
            await judge_pages(crawl, waiting)
        case Waiting.HELD:
            # A parked URL may be one that an earlier wave has to hear from.
            if not (Waiting.PARKED in kinds and await _unpark(crawl, waiting)):
                for host in waiting.held_hosts():
                    await release_wave(crawl, waiting, host)
        case Waiting.DORMANT:
            await recheck(crawl, waiting.dormant())
        case Waiting.PARKED:
            return await _unpark(crawl, waiting)
        case None:
            return False
    return True


async def _unpark(crawl: Crawl, waiting: WaitingUrls) -> bool:
    room = room_left(crawl.settings.max_pages, await waiting.count_pages())
    return room > 0 and await waiting.unpark(room)
