-- The state of one crawl. A change here needs a new FORMAT and a migration in database.py.

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    -- How it was found. (depth, rank) orders the queue and the template's sample.
    depth INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    referrer TEXT NOT NULL,                    -- '' for a start URL
    embedded INTEGER NOT NULL DEFAULT 0,
    -- Where it stands:
    --   queued, active   waiting for its turn; having it
    --   held             perhaps a trap or a session id: decided when nothing else is left
    --   parked           beyond the page limit
    --   dormant          known from an earlier run, and not yet found in this one
    --   done
    state TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    detail TEXT,
    status INTEGER,
    same_as TEXT,
    passing INTEGER NOT NULL DEFAULT 0,
    wall TEXT,
    -- For the trap guard; see links/traps.py.
    family TEXT,
    suspect INTEGER NOT NULL DEFAULT 0,
    echo INTEGER NOT NULL DEFAULT 0,
    exact BLOB,
    words BLOB,
    -- Its file. The name is committed before the file is written, so no file of ours is ever unknown.
    kind TEXT,                                 -- 'page' or 'picture', while a reply is stored
    file TEXT,
    digest BLOB,                               -- of the content, before links are made local
    written INTEGER NOT NULL DEFAULT 0,        -- in which form the file holds that; 0 if not known. See files.py
    baseline BLOB                              -- `digest` at the end of the last finished run
);
CREATE INDEX queue ON urls (host, depth, rank) WHERE state = 'queued';
CREATE INDEX under_way ON urls (host, depth, rank) WHERE state = 'active';
CREATE INDEX dormant ON urls (id) WHERE state = 'dormant';
CREATE INDEX holds ON urls (host, depth, rank) WHERE state = 'held';
CREATE INDEX families ON urls (family) WHERE family IS NOT NULL;
CREATE INDEX suspects ON urls (host) WHERE suspect;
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
    surveyed_for BLOB NOT NULL,
    headers TEXT NOT NULL,                     -- JSON pairs, less cookies
    survey BLOB NOT NULL,                      -- MessagePack
    rendering BLOB,                            -- what a browser made of the body
    body BLOB NOT NULL
);

CREATE TABLE pages (
    id INTEGER NOT NULL UNIQUE REFERENCES urls,
    stamp BLOB,                                -- of the recipe; NULL if the reply is newer
    fit INTEGER,
    fingerprint BLOB NOT NULL,
    digest BLOB NOT NULL,
    select_matched INTEGER NOT NULL,
    remove_matched INTEGER NOT NULL,
    title TEXT NOT NULL,
    heading TEXT NOT NULL,
    metadata TEXT NOT NULL,                    -- JSON
    markdown BLOB NOT NULL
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

-- Where the start URLs led. The scope lies around these.
CREATE TABLE anchors (url TEXT PRIMARY KEY, current INTEGER NOT NULL);

-- Files of ours that no URL has any more.
CREATE TABLE litter (file TEXT PRIMARY KEY);
