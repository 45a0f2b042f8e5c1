-- The tables of redlock-jdbc for H2. Running this twice changes nothing.
-- Names and keys are UTF-8 bytes, so that no collation can make two of them equal.
-- Times are milliseconds since 1970.

-- The fence guard: the highest tokens seen for each lock.
CREATE TABLE IF NOT EXISTS redlock_fence (
  bucket      INTEGER NOT NULL, -- CRC-32 of lock_name, modulo 256
  lock_name   VARBINARY(1024) NOT NULL,
  slot        INTEGER NOT NULL, -- the slot of a permit, or -1
  write_token BIGINT NOT NULL,
  read_token  BIGINT NOT NULL,
  claimed_at  BIGINT NOT NULL,
  PRIMARY KEY (bucket, lock_name, slot)
);

-- The highest token that was pruned from each bucket. Never delete these rows.
CREATE TABLE IF NOT EXISTS redlock_watermark (
  bucket INTEGER NOT NULL PRIMARY KEY,
  token  BIGINT NOT NULL
);

INSERT INTO redlock_watermark (bucket, token)
SELECT n, 0 FROM SYSTEM_RANGE(0, 255) AS buckets (n)
WHERE n NOT IN (SELECT bucket FROM redlock_watermark);

-- The run-once ledger.
CREATE TABLE IF NOT EXISTS redlock_job (
  ledger     VARCHAR(64) NOT NULL,
  job_key    VARBINARY(900) NOT NULL,
  state      VARCHAR(16) NOT NULL, -- WAITING, RUNNING, SUCCESS or FAILED
  token      BIGINT NOT NULL,
  attempts   INTEGER NOT NULL,
  settled    BOOLEAN NOT NULL, -- succeeded, or out of attempts and reported
  payload    VARCHAR,
  result     VARCHAR,
  failure    VARCHAR,
  updated_at BIGINT NOT NULL,
  PRIMARY KEY (ledger, job_key)
);

CREATE INDEX IF NOT EXISTS redlock_job_open ON redlock_job (ledger, settled, job_key);
