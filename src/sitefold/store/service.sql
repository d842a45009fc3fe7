-- What `crawler serve` keeps beside its library's folders. Times are seconds since 1970; blobs are packed.

CREATE TABLE secret (value BLOB NOT NULL);  -- one row, from which feed addresses and session cookies are derived

CREATE TABLE schedules (
    crawl TEXT PRIMARY KEY,
    every TEXT,
    webhook TEXT,
    attempted REAL NOT NULL,  -- when the last run began, of those that no kill cut short
    reported INTEGER NOT NULL  -- the last run whose changes have been posted
);

CREATE TABLE posts (
    id INTEGER PRIMARY KEY,
    queue TEXT NOT NULL,  -- the posts of one job or crawl are sent in order
    webhook TEXT NOT NULL,
    made REAL NOT NULL,
    due REAL NOT NULL,
    tries INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX posts_by_queue ON posts (queue, id);

CREATE TABLE tracked (key BLOB PRIMARY KEY, scraped REAL NOT NULL, markdown BLOB NOT NULL);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    error TEXT NOT NULL,
    total INTEGER NOT NULL,
    ended REAL,
    idempotency_key TEXT UNIQUE,
    job_order TEXT NOT NULL
);
CREATE INDEX jobs_by_end ON jobs (ended);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    url TEXT NOT NULL,
    version TEXT NOT NULL,
    document BLOB NOT NULL,
    UNIQUE (job, url)
);
CREATE INDEX documents_in_order ON documents (job, id);

CREATE TABLE failures (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    url TEXT NOT NULL,
    reason TEXT NOT NULL,
    message TEXT NOT NULL,
    noted REAL NOT NULL,
    PRIMARY KEY (job, url)
);
