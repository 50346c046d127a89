"""The stated limits. Input past one is refused. Lengths are in characters."""

# At four bytes a character, a tenant, a subject and a predicate must fit in one index entry of 2,704 bytes.
TENANT_LENGTH = 128
ID_LENGTH = 256
DOCUMENT_LENGTH = 10_000_000
TEXT_LENGTH = 100_000  # of a value, a quote, a name, a description or a reason
JSON_LENGTH = 1_000_000  # of qualifiers or metadata
DECIMAL_PLACES = 1_000
NESTING = 32
HTML_DEPTH = 500  # of tables and other elements that shape the text
WORD_BYTES = 64_000_000  # of the XML in a Word file, unpacked
WORD_ELEMENTS = 2_000_000
SCOPES = 256  # of one record
LIST_LENGTH = 10_000  # of an event's claims or participants, or of the claims of one review
PREDICATES = 20_000
DAYS = 365_000  # of a TTL or a half-life
SEARCH_RESULTS = 1_000
PLAN_ID_LENGTH = 128
PLAN_ROWS = 100
PLAN_DEPTH = 20

# Of one request to the server. Long work, such as waiting for a model, gets more time and any number of rows.
REQUEST_BYTES = 64_000_000
REQUEST_ROWS = 20_000
REQUEST_PAGE = 1_000
CASES_ON_A_PAGE = 100
REQUEST_SECONDS = 30
LONG_REQUEST_TIMES = 10

# A document's line leaves room for one \u escape a character. Those that need two, such as emoji, count double.
DOCUMENT_LINE_LENGTH = 64_000_000
LINE_LENGTH = 4_000_000

# A longer stream is not refused, but cut into batches. Each is one transaction.
BATCH_ROWS = 5_000
BATCH_CHARACTERS = 8_000_000
