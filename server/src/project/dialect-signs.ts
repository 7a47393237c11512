import { Lexer, tokenize } from "../syntax/lexer";
import { isName, keywords, type Token } from "../syntax/token";
import { Expansion } from "../text/expansion";

/** What a file's own text says about its dialect. */
export interface Evidence {
  /** A file that `leans` to ClickHouse needs a second reason; a `doubtful` one is plain SQL that ClickHouse users rarely write. */
  readonly dialect: "clickhouse" | "leans" | "none" | "doubtful" | "foreign";
  /** The words that show it. */
  readonly sign: string;
  /** The bare names of the tables and views that it creates, in lower case, unless it has a MergeTree table. */
  readonly created: readonly string[];
}

/** Enough for any schema to show itself, and it bounds the cost of a data dump. */
const SAMPLE_LENGTH = 400_000;

const JINJA_COMMENT = /\{#[^]*?(?:#\}|$)/g;
const CREATED_KINDS = keywords("TABLE VIEW");

const NAME = String.raw`(?:IF (?:NOT )?EXISTS )?[^ ;(]{1,200}`;

/** No other database has these, so one of them outweighs any habit brought from elsewhere. */
const CLICKHOUSE_DDL = anyOf("i", [
  String.raw`ENGINE(?: ?= ?| )[^;]{0,100}?MergeTree\b`,
  String.raw`ENGINE(?: ?= ?| )(?:Distributed|Buffer|Replicated|S3|S3Queue|AzureQueue|PostgreSQL|MaterializedPostgreSQL|KeeperMap) ?\(`,
  String.raw`ENGINE ?= ?(?:(?:Kafka|RabbitMQ|NATS|TinyLog|StripeLog|Atomic|EmbeddedRocksDB)\b|(?:Join|URL|Dictionary) ?\()`,
  String.raw`ENGINE(?<=\) ?ENGINE) ?= ?Null\b`,
  String.raw`(?:CREATE|ATTACH) (?:OR REPLACE )?MATERIALIZED VIEW ${NAME} (?:TO|REFRESH (?:EVERY|AFTER) \d+ \w+ (?:OFFSET|RANDOMIZE|DEPENDS|APPEND|TO|ENGINE))\b`,
  String.raw`(?:TABLE|VIEW|DATABASE|DICTIONARY) ${NAME} ON CLUSTER [^.(=]`,
  String.raw`(?:LowCardinality|(?:Simple)?AggregateFunction) ?\(`,
  String.raw`MODIFY (?:QUERY (?:SELECT|WITH|\()|ORDER BY|REFRESH (?:EVERY|AFTER))`,
  String.raw`CREATE (?:OR REPLACE )?DICTIONARY\b`,
]);

const CLICKHOUSE_WORDS = anyOf("i", [
  String.raw`(?:ARRAY JOIN|PREWHERE|EXCHANGE TABLES|SETTINGS PROFILE|CREATE NAMED COLLECTION)\b`,
  String.raw`(?:MATERIALIZE (?:INDEX|COLUMN|PROJECTION|TTL)|ADD PROJECTION ${NAME} ?\(|MODIFY SETTING \w+ ?=|RESET SETTING|REMOVE TTL|MODIFY TTL \w+ ?[+(])`,
  String.raw`OPTIMIZE TABLE ${NAME} (?:FINAL|DEDUPLICATE)\b`,
  String.raw`ALTER TABLE ${NAME} (?:DELETE WHERE|UPDATE \S{1,80} ?=)`,
  String.raw`(?<!ALTER )SYSTEM (?:RELOAD|FLUSH|SYNC|REFRESH VIEW|(?:STOP|START) (?:VIEWS?|MERGES))\b`,
  String.raw`(?:CODEC ?\( ?(?:ZSTD|LZ4|Delta|DoubleDelta|Gorilla|T64|NONE)|GRANULARITY \d)`,
  String.raw`(?:SET|SETTINGS) (?:allow_experimental_|materialized_views_|async_insert|mutations_sync|max_threads|max_memory_usage)`,
  String.raw`FORMAT (?:JSONEachRow|TabSeparated|CSVWithNames|Pretty|Vertical)`,
  String.raw`system\.(?:parts|query_log|query_views_log|view_refreshes|mutations|merges|replicas|numbers)\b`,
]);

/** ClickHouse's letter case is the sign: BigQuery has INT64 and COUNTIF, Snowflake has TO_DATE. */
const CLICKHOUSE_NAMES = anyOf("", [
  String.raw`(?:UInt(?:8|16|32|64|128|256)|DateTime64|FixedString|Enum8|Enum16)\b`,
  String.raw`(?:Nullable|Array|Map)\((?:String|U?Int\d|Float\d|Date|UUID|Decimal|Bool|Tuple)`,
  String.raw`(?:to(?:StartOf\w{1,20}|YYYYMM\w{0,8}|U?Int\d{1,3}\w{0,9}|Float\d\d\w{0,9}|Date|DateTime\w{0,2}|UnixTimestamp\w{0,9}|Interval\w{1,9}|Monday)|now64)\(`,
  String.raw`(?:uniq(?:Exact|Combined|HLL12)\w{0,20}|arg(?:Max|Min)\w{0,20}|group(?:Uniq)?Array\w{0,20}|anyLast\w{0,20}|quantiles?[A-Z]\w{1,30})\(`,
  String.raw`(?:(?:sum|count|avg|min|max|any|uniq)(?:If|Map)?(?:State|Merge|MergeState|SimpleState)|sumIf|avgIf|uniqIf|multiIf)\(`,
  String.raw`(?:array(?:Join|Map|Filter|Exists)|JSONExtract[A-Z]\w{1,20}|dictGet\w{0,20}|cityHash64|sipHash64|finalizeAggregation)\(`,
]);

const CLICKHOUSE_HINTS = anyOf("", [
  String.raw`(?:String|Int(?:8|16|32|64)|Float(?:32|64)|DateTime|POPULATE)\b`,
  String.raw`(?:ENGINE|engine|Engine) ?= ?(?:Memory|Null|Log|Set|Merge|File|MySQL)\b`,
  String.raw`(?:count\(\)|countIf\(|uniq\(|toString\(|today\(\))`,
  String.raw`(?:FROM|from) [\w.]{1,100} FINAL\b`,
]);
const CLICKHOUSE_TABLE = /\bENGINE ?= ?(?:Memory|Null|Log|Set|Merge|File|MySQL)\b/;

const TYPE_END = String.raw`(?= ?[,);[]| (?:NOT|NULL|DEFAULT|PRIMARY|UNIQUE)\b)`;

/** Syntax that ClickHouse has no use for. Habits that newcomers bring to it, such as WITH NO DATA, are not here. */
const FOREIGN = anyOf("i", [
  // PostgreSQL and its relatives
  String.raw`(?:CREATE|DROP|ALTER) (?:OR (?:REPLACE|ALTER) )?(?:EXTENSION|SEQUENCE|TRIGGER|PROCEDURE|TYPE|DOMAIN|SCHEMA|PUBLICATION|SERVER|UNIQUE INDEX|(?:UNLOGGED|FOREIGN|VIRTUAL|DYNAMIC|TRANSIENT|EXTERNAL|STREAMING) TABLE|STREAM|STAGE|PIPE|TASK|WAREHOUSE|KEYSPACE|SINK|SOURCE|MACRO|SECURE|(?:NON)?CLUSTERED)\b`,
  String.raw`(?:plpgsql|timestamptz|regclass|bigserial|SET search_path|serial (?:PRIMARY|NOT|UNIQUE)|timescaledb\.\w{1,40}|pg_catalog)\b`,
  String.raw`(?:pg_[a-z_]{3,30}|create_hypertable|time_bucket|gen_random_uuid|uuid_generate_v4|nextval|jsonb_\w{1,30})\(`,
  String.raw`(?<=[\w"] |::)(?:jsonb|bytea|tsvector|citext|nvarchar|varchar2|datetime2|uniqueidentifier|timestamp_[nl]?tz)\b(?:${TYPE_END}|\()`,
  String.raw`(?:ON CONFLICT|(?<!COLUMN |TABLE |EXISTS |, )OWNER TO|INDEX CONCURRENTLY|FOREIGN KEY|ON DELETE (?:CASCADE|SET|RESTRICT)|WITH(?:OUT)? TIME ZONE|ROW LEVEL SECURITY|COMMENT ON (?:TABLE|COLUMN)|(?:SET|DROP) NOT NULL|SET DATA TYPE|AS IDENTITY|FOR UPDATE|PARTITION OF|USING (?:btree|gin|gist|brin|delta|iceberg))\b`,
  String.raw`(?:DO \$|AS \$\w{0,20}\$|RETURNS (?:trigger|void|table|setof)\b|RETURNING [*\w"]|REFERENCES [\w."]{1,100} ?\(|CONSTRAINT ${NAME} (?:PRIMARY|UNIQUE)|ALTER COLUMN ${NAME} (?:SET|DROP) DEFAULT|LATERAL (?:\(|FLATTEN|VIEW)|UNNEST ?\(|sqlc\.\w)`,
  // MySQL, SQLite
  String.raw`(?:ENGINE ?= ?(?:InnoDB|MyISAM|Aria|OLAP|RocksDB|Columnstore)|AUTO_?INCREMENT|ON DUPLICATE KEY|DEFAULT CHARSET|utf8mb4\w{0,20}|INSERT (?:IGNORE|OR \w{1,9}) INTO|UNIQUE KEY|LOCK TABLES|WITHOUT ROWID)\b`,
  // BigQuery, Snowflake, Redshift, Spark, StarRocks, SQL Server, Oracle
  String.raw`(?:CLUSTER BY|DISTRIBUTED BY|(?:DIST|SORT)KEY(?= ?\()|DISTSTYLE|TBLPROPERTIES|PARTITIONED BY|STORED AS|SAFE_CAST|SAFE_DIVIDE|TARGET_LAG|COPY INTO|MERGE INTO|EMIT CHANGES|BUILD IMMEDIATE|REFRESH (?:FAST|COMPLETE|ASYNC)|AUTO REFRESH|ON COMMIT (?:DROP|DELETE|PRESERVE|AS)|NOLOCK|SCHEMABINDING)\b`,
  String.raw`(?:OPTIONS ?\( ?\w{1,40} ?=|(?:STRUCT|ARRAY)<|IFF\(|IDENTITY ?\(\d|DECLARE @|dbo\]?\.)`,
]);
const FOREIGN_STATEMENT =
  /(?:^ ?|; ?)(?:BEGIN ?;|PRAGMA \w|VACUUM\b|DELIMITER \S|COPY \S{1,100} [(F]|\\(?:set|connect|c|i) )|[=(,] ?\$\d\b|`a\.b\.c`/i;

/** These occur in ClickHouse too, but only beside its own words. */
const FOREIGN_UNLESS_HINTED = anyOf("i", [
  String.raw`CREATE (?:OR REPLACE )?TABLE ${NAME} ?\((?![^;]{0,20000}?\b(?:ENGINE|ORDER BY)\b)[^;]{0,2000}?\b(?:varchar|text|integer|bigint|int|int64|numeric|number|boolean|timestamp|real)\b`,
  String.raw`CREATE INDEX (?![^;]{0,400}\bTYPE\b)`,
  String.raw`ADD (?:COLUMN )?${NAME} (?:varchar|text|integer|bigint|numeric)\b`,
]);

export function evidenceIn(text: string): Evidence {
  if (text.slice(0, 4096).includes("\0\0")) return { dialect: "foreign", sign: "binary data", created: [] };
  const sample = text.slice(0, SAMPLE_LENGTH).replace(JINJA_COMMENT, " ");
  const tokens: Token[] = [];
  const lexer = new Lexer(new Expansion(sample));
  for (let token = lexer.next(); token.kind !== "end"; token = lexer.next()) {
    // The first table usually settles it, and the rest is then read only by the parser.
    if (token.key.endsWith("MERGETREE") && tokens.at(-1)?.key === "=" && tokens.at(-2)?.key === "ENGINE")
      return { dialect: "clickhouse", sign: `ENGINE = ${token.text}`.slice(0, 60), created: [] };
    tokens.push(token);
  }
  // PostgreSQL's migrations often stand in `DO $$ … $$`.
  const withBodies = tokens.flatMap((token) => (isHeredoc(token, sample) ? [...tokenize(token.text)] : token));
  return { ...dialectOf(codeOf(tokens, sample)), created: namesCreatedIn(withBodies) };
}

function dialectOf(code: string): Omit<Evidence, "created"> {
  const ddl = CLICKHOUSE_DDL.exec(code);
  if (ddl) return evidence("clickhouse", ddl[0]);
  const own = [...signsOf(CLICKHOUSE_NAMES, code), ...signsOf(CLICKHOUSE_WORDS, code)];
  const foreign = [...signsOf(FOREIGN, code), ...signsOf(FOREIGN_STATEMENT, code)];
  if (own.length > foreign.length) return evidence("clickhouse", own[0]!);
  if (own.length < foreign.length) return evidence("foreign", foreign[0]!);
  if (own[0]) return evidence("leans", own[0]);
  const table = CLICKHOUSE_TABLE.exec(code);
  if (table) return evidence("clickhouse", table[0]);
  const hint = CLICKHOUSE_HINTS.exec(code);
  if (hint) return evidence("leans", hint[0]);
  const plain = FOREIGN_UNLESS_HINTED.exec(code.slice(0, 50_000));
  if (!plain) return { dialect: "none", sign: "" };
  return evidence("doubtful", /^CREATE.{0,12} TABLE/i.test(plain[0]) ? "CREATE TABLE with no ENGINE" : plain[0]);
}

function namesCreatedIn(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ key }, index) => {
    // Up to three words, such as OR REPLACE MATERIALIZED, stand before the kind.
    const head = key === "CREATE" ? tokens.slice(index + 1, index + 20) : [];
    const kindAt = head.slice(0, 4).findIndex((token) => CREATED_KINDS.has(token.key));
    if (kindAt < 0) return [];
    const rest = head.slice(kindAt + (head[kindAt + 1]?.key === "IF" ? 4 : 1));
    const gapAt = rest.findIndex(
      ({ key, start }, at) => key === "(" || key === ";" || start > (rest[at - 1]?.end ?? start),
    );
    const name = rest.slice(0, gapAt < 0 ? undefined : gapAt).findLast(isName);
    return name ? name.text.slice(name.text.lastIndexOf(".") + 1).toLowerCase() : [];
  });
}

/** The tokens without the content of quotes, and with one space where they stood apart. */
function codeOf(tokens: readonly Token[], text: string): string {
  let code = "";
  let end = 0;
  for (const token of tokens) {
    code += token.start > end ? ` ${maskOf(token, text)}` : maskOf(token, text);
    ({ end } = token);
  }
  return `${code} `;
}

function isHeredoc({ kind, start }: Token, source: string): boolean {
  return kind === "string" && source[start] === "$";
}

function maskOf(token: Token, source: string): string {
  const { kind, text, start } = token;
  if (kind === "string") return isHeredoc(token, source) ? "$$" : "''";
  if (kind !== "quoted" && kind !== "invalid") return text;
  // BigQuery quotes a project, a dataset and a table as one.
  return source[start] !== "`" ? '"q"' : /^[\w-]+\.\w+\.[\w*]+$/.test(text) ? "`a.b.c`" : "`q`";
}

/** The first few different matches. */
function signsOf(pattern: RegExp, code: string): string[] {
  const signs = new Set<string>();
  for (const [sign] of code.matchAll(new RegExp(pattern, `${pattern.flags}g`))) if (signs.add(sign).size === 8) break;
  return [...signs];
}

function evidence(dialect: Evidence["dialect"], words: string): Omit<Evidence, "created"> {
  const sign = words.replace(/^[;,=( ]+|[ (]+$|(?<=ON CLUSTER) .$/gi, "").replace(/`q`|"q"|''/g, "…");
  return { dialect, sign: sign.slice(0, 60) };
}

function anyOf(flags: string, patterns: readonly string[]): RegExp {
  return new RegExp(String.raw`\b(?:${patterns.join("|")})`, flags);
}
