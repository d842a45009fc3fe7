-- The state of one crawl. Once a format is released, a change here needs a new FORMAT in formats.py.
-- An older state gains a new table, index or column by itself. A new column goes last, and has a default or allows NULL.
-- earlier.py adds copies of these tables while a refresh is unfinished.
-- Some names are older than the code's words for them; the comments give those.

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    -- How it was found; see Discovery. (source, depth, rank) orders the queue and the template's sample.
    source INTEGER NOT NULL DEFAULT 0,         -- 0 a start URL, 1 a sitemap, 2 an earlier run
    depth INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    referrer TEXT NOT NULL,                    -- '' for a start URL
    via TEXT NOT NULL DEFAULT '',              -- hashes, between spaces
    embedded INTEGER NOT NULL DEFAULT 0,
    indirect INTEGER NOT NULL DEFAULT 0,
    nofollow INTEGER NOT NULL DEFAULT 0,
    vouched INTEGER NOT NULL DEFAULT 0,
    examined INTEGER NOT NULL DEFAULT 0,
    in_prose INTEGER NOT NULL DEFAULT 0,
    action TEXT,
    look INTEGER NOT NULL DEFAULT 0,
    entry TEXT,                                -- JSON
    -- Where it stands: a State, or 'active' from when it is taken from the queue until it is done.
    state TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    detail TEXT,
    status INTEGER,
    same_as TEXT,
    passing INTEGER NOT NULL DEFAULT 0,
    wall TEXT,
    -- For the trap guard; see policy/traps.py.
    family TEXT,                               -- its session group
    suspect INTEGER NOT NULL DEFAULT 0,
    echo INTEGER NOT NULL DEFAULT 0,           -- it is a near-duplicate
    exact BLOB,
    words BLOB,
    -- For the rules about junk; see policy/junk.py.
    shape TEXT,
    signs TEXT,                                -- JSON
    doubtful INTEGER NOT NULL DEFAULT 0,       -- it waits for its verdict
    verdict TEXT,                              -- a reason, or 'real'
    evidence TEXT,
    -- Its file. The name is committed before the file is written, so no file of ours is ever unknown.
    kind TEXT,                                 -- 'page' or 'picture', while a reply is stored
    file TEXT,
    digest BLOB,                               -- of the content, before links are made local
    written INTEGER NOT NULL DEFAULT 0,        -- in which form the file holds that; 0 if not known. See output/files.py
    baseline BLOB                              -- `digest` at the end of the last finished run
);
CREATE INDEX queue ON urls (host, source, depth, rank) WHERE state = 'queued';
CREATE INDEX under_way ON urls (host, source, depth, rank) WHERE state = 'active';
CREATE INDEX dormant ON urls (id) WHERE state = 'dormant';
CREATE INDEX holds ON urls (host, suspect, source, depth, rank) WHERE state = 'held';
CREATE INDEX families ON urls (family) WHERE family IS NOT NULL;
CREATE INDEX echoes ON urls (host, words) WHERE echo;
CREATE INDEX doubts ON urls (id) WHERE doubtful;
CREATE INDEX probes ON urls (host) WHERE shape NOTNULL AND NOT vouched;
CREATE INDEX marked ON urls (host) WHERE signs NOTNULL;
CREATE INDEX finds ON urls (id) WHERE indirect;
CREATE INDEX prints ON urls (host, words) WHERE words IS NOT NULL;

-- Blobs come last, so that the other columns can be read without them. All are under zstd.
-- `id` is not the rowid, so that large rows are appended as they come and never pushed in between others.
CREATE TABLE replies (
    id INTEGER NOT NULL UNIQUE REFERENCES urls,
    status INTEGER NOT NULL,
    fetched REAL NOT NULL,
    mime_type TEXT NOT NULL,
    charset TEXT,
    etag TEXT,
    last_modified TEXT,
    body_digest BLOB NOT NULL,
    surveyed_for BLOB NOT NULL,                -- the scan's cache key
    headers TEXT NOT NULL,                     -- JSON pairs, less cookies
    survey BLOB NOT NULL,                      -- the scan, in MessagePack
    rendering BLOB,                            -- what a browser made of the body
    body BLOB NOT NULL,
    checksum INTEGER                           -- of `body` and `body_digest`; NULL if an earlier format stored them
);

CREATE TABLE pages (
    id INTEGER NOT NULL UNIQUE REFERENCES urls,
    stamp BLOB,                                -- its cache key; NULL if the reply is newer
    fit INTEGER,
    fingerprint BLOB NOT NULL,
    digest BLOB NOT NULL,
    select_matched INTEGER NOT NULL,
    remove_matched INTEGER NOT NULL,
    title TEXT NOT NULL,
    heading TEXT NOT NULL,
    metadata TEXT NOT NULL,                    -- JSON
    markdown BLOB NOT NULL,
    fields TEXT,                               -- JSON; NULL if it has none
    checksum INTEGER                           -- likewise, of `markdown`, `digest` and `heading`
);
CREATE INDEX twins ON pages (fingerprint);

CREATE TABLE templates (
    host TEXT NOT NULL,
    position INTEGER NOT NULL,
    sample BLOB,                               -- a digest of what it was learnt from; NULL once it is kept for good
    template BLOB NOT NULL,                    -- JSON
    PRIMARY KEY (host, position)
);

CREATE TABLE robots (origin TEXT PRIMARY KEY, fetched REAL NOT NULL, body BLOB NOT NULL);

-- The scope's roots: where the start URLs led.
CREATE TABLE anchors (url TEXT PRIMARY KEY, current INTEGER NOT NULL);

-- Orphans: files of ours that no URL has any more.
CREATE TABLE litter (file TEXT PRIMARY KEY);

-- What we wrote under each name, to tell it from the user's edits. A file that is being replaced has two rows.
CREATE TABLE file_digests (
    file TEXT NOT NULL,
    digest BLOB NOT NULL,                      -- of its bytes; empty if they were never recorded
    content BLOB,                              -- the `digest` in `urls` from which they were made, if that is known
    PRIMARY KEY (file, digest)
) WITHOUT ROWID;

-- For a quick refresh: each page's `lastmod` in this run's sitemaps, and in those of the last run that asked for it.
CREATE TABLE sitemap_dates (
    url TEXT PRIMARY KEY,
    listed TEXT,
    confirmed TEXT,
    checked REAL NOT NULL DEFAULT 0,           -- when that run began
    quick TEXT                                 -- 'unasked' in this run; then perhaps in the 'sample', or 'doubted'
) WITHOUT ROWID;

-- For the links of a tree; see output/fragments.py.
CREATE TABLE fragments (url TEXT PRIMARY KEY, made_from TEXT NOT NULL, fragments BLOB NOT NULL);

-- The versions of each page, by the numbers of finished runs.
CREATE TABLE history (
    url TEXT NOT NULL,
    run INTEGER NOT NULL,                      -- the first that had this version
    until INTEGER,                             -- the first that did not; NULL for the present version
    digest BLOB NOT NULL,
    file TEXT NOT NULL,
    fetched REAL NOT NULL,                     -- or, if 0.2.0 set `until`, when that run finished
    cause TEXT NOT NULL DEFAULT 'site',
    removal TEXT,                              -- the cause, if run `until` had no version at all
    text INTEGER,                              -- in version_texts; NULL if it is not kept
    -- Of the present version: the page as the last run saw it.
    seen BLOB,                                 -- its digest, if that differs in ways that make no version
    body BLOB,                                 -- the digest of its body, and that of its rendering
    cache_key BLOB,
    seen_fields TEXT,
    PRIMARY KEY (url, run)
) WITHOUT ROWID;
CREATE TABLE version_texts (
    id INTEGER PRIMARY KEY,
    base INTEGER,                              -- the text that `markdown` needs as its dictionary
    about TEXT,                                -- JSON, see About; NULL if it is that of `base`
    dated_texts BLOB,                          -- JSON under zstd, or empty; NULL until its page first changes
    markdown BLOB NOT NULL
);
CREATE TABLE runs (
    run INTEGER PRIMARY KEY,
    ended REAL,                                -- NULL if an earlier release left no trace of it
    added INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    choice BLOB                                -- a digest of what chose its pages: the release, rules and page limit
);
CREATE TABLE history_range (first INTEGER NOT NULL, last INTEGER NOT NULL);  -- one row, once a run has finished

-- The URLs whose replies look like an error; see policy/holding.py.
CREATE TABLE held_back (url TEXT PRIMARY KEY, since REAL NOT NULL, reply BLOB NOT NULL, same_since REAL NOT NULL);
