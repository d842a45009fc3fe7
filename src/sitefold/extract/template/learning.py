"""Learn a template by descending all the sampled pages together, one wrapper at a time."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import structs
from turbohtml import Document

from sitefold.extract.comments import Talk, drop_comments
from sitefold.extract.metadata.site import learn_affixes, name_in
from sitefold.extract.template.blocks import MIN_PAGES, assign_keys, blocks_in, learn_naming
from sitefold.extract.template.clutter import classify_clutter, has_marker
from sitefold.extract.template.groups import BlockGroup, BlockType, Occurrence
from sitefold.extract.template.matching import match_template
from sitefold.extract.template.model import Boilerplate, Level, Template
from sitefold.extract.template.sample import SamplePage, take_sample
from sitefold.extract.template.titles import learn_shared_titles
from sitefold.extract.template.zones import Container, Context, Zone, may_cut

MAX_LEVELS = 20
MIN_PAGES_IN_CONTENT = 5
AGREEMENT = 0.8
MENUS = "nav, [role=navigation], [role=menu], label"  # a label opens a menu without a script


def learn(pages: Iterable[Document], *, titles_only: bool = False) -> Template:
    """The same pages give the same template. Each loses what no reader sees, as it does before it is converted."""
    sample = take_sample(pages)
    affixes = learn_affixes(page.title for page in sample)
    titles = Template(affixes=affixes, shared_titles=learn_shared_titles([page.facts for page in sample]))
    if titles_only:
        return titles  # which no page fits
    for page in sample:
        page.site = name_in(affixes[-1]) if affixes else ""
    template = _learn_template(sample, titles)
    if template.is_manual:
        return template
    # Pages lose their comments before a template is tried. That they had some still tells what kind of site this is.
    if Talk.COMMENTS not in [drop_comments(page.facts) for page in sample]:
        return template
    return structs.replace(_learn_template(sample, titles), clutter=template.clutter, has_markers=True)


def _learn_template(sample: list[SamplePage], titles: Template) -> Template:
    top = _learn_level([Context(page, page.body) for page in sample], MAX_LEVELS)
    matches = [match_template(page.body, top) for page in sample]
    amounts = sorted(len(found.boilerplate) for found in matches if found.boilerplate)
    bare = Counter(found.first_key for found in matches if not found.boilerplate)
    marked = sum(has_marker(page.body, found.boilerplate) for page, found in zip(sample, matches, strict=True))
    return structs.replace(
        titles,
        top=top,
        min_boilerplate=(amounts[len(amounts) // 4] + 1) // 2 if amounts else 1,
        bare=tuple(sorted(key for key, count in bare.items() if count >= MIN_PAGES_IN_CONTENT)),
        clutter=classify_clutter([page.facts for page in sample], marked),
        has_markers=marked > 0,
    )


def _learn_level(contexts: Sequence[Context], levels_left: int) -> Level:
    split = [(context, blocks) for context in contexts if (blocks := blocks_in(context.wrapper))]
    if len(split) < MIN_PAGES or not levels_left:
        return Level()
    naming = learn_naming([blocks for _, blocks in split])
    by_key: dict[str, list[Occurrence]] = {}
    by_context = []
    for context, blocks in split:
        assign_keys(blocks, naming)
        by_context.append((context, [Occurrence(context.page, block, len(block.node.text)) for block in blocks]))
        for item in by_context[-1][1]:
            by_key.setdefault(item.block.key, []).append(item)
    groups = {key: BlockGroup(by_key[key]) for key in sorted(by_key)}
    containers = [Container(context, occurrences) for context, occurrences in by_context]

    zones = {item: (container, zone) for container in containers for item, zone in container.zones()}
    count = len(containers)
    boilerplate = {key: group.describe() for key, group in groups.items() if _is_boilerplate(group, zones, count)}
    inner = _learn_level([below for each in containers if (below := _descend(each, boilerplate))], levels_left - 1)
    mains = Counter(container.main.block.key for container in containers if container.inner)
    kept = tuple(key for key in groups if key not in boilerplate and len(by_key[key]) >= MIN_PAGES)
    return Level(
        naming=naming,
        boilerplate=boilerplate,
        mains=tuple(sorted(key for key, count in mains.items() if count >= AGREEMENT * len(by_key[key]) > 1)),
        kept=kept if sum(each.is_layout for each in containers) >= AGREEMENT * count else None,
        inner=inner if _cuts(inner) else None,
        heads=_learn_heads(containers, levels_left - 1),
    )


def _is_boilerplate(group: BlockGroup, zones: dict[Occurrence, tuple[Container, Zone]], containers: int) -> bool:
    if group.kind is BlockType.CONTENT:
        return False
    if sum(zones[item][0].is_bulk(item) for item in group.plain) >= AGREEMENT * len(group.plain):
        return False
    is_usual = len({item.page for item in group.plain}) >= max(MIN_PAGES_IN_CONTENT, containers / 2)
    votes = sum(may_cut(item, *zones[item], is_usual) for item in group.plain)
    return votes >= max(MIN_PAGES, AGREEMENT * len(group.plain))


def _descend(container: Container, boilerplate: dict[str, Boilerplate]) -> Context | None:
    if container.inner is None:
        return None
    is_boilerplate = [item.block.key in boilerplate for item in container.blocks]
    context = container.context
    return structs.replace(
        context,
        wrapper=container.inner,
        past_title=context.past_title or container.title not in (None, container.main),
        past_boilerplate=context.past_boilerplate or any(is_boilerplate),
        past_footer=context.past_footer or any(is_boilerplate[container.blocks.index(container.main) :]),
    )


def _learn_heads(containers: Sequence[Container], levels_left: int) -> dict[str, Level]:
    """A page's header may hold the site's menu as well as the page's title."""
    contexts: dict[str, list[Context]] = {}
    for container in containers:
        title = container.title
        if title is None or title is container.main or (wrapper := title.block.wrapper) is None:
            continue
        if not container.in_landmark or title.has(MENUS):
            context = Context(container.context.page, wrapper, past_boilerplate=True, past_footer=True, is_head=True)
            contexts.setdefault(title.block.key, []).append(context)
    # Whatever else turns up beside a title is content, and no sign of another layout.
    levels = {key: structs.replace(_learn_level(contexts[key], levels_left), kept=None) for key in sorted(contexts)}
    return {key: level for key, level in levels.items() if _cuts(level)}


def _cuts(level: Level) -> bool:
    return bool(level.boilerplate or level.inner or level.heads)
