-- Function bodies may name objects that come later.
set local check_function_bodies = off;

-- `ledger` (made with the version table) holds what users query. This schema holds what is behind it.
create schema ledger_data;
comment on schema ledger_data is 'Tables and internal functions of claim-ledger. Query the ledger schema instead.';

-- Numbers entries and records alike, so that a bare number names one thing and an entry's records follow it.
create sequence ledger_data.numbers;

-- A digest of each object of our two schemas. A migration records these, and `ledger doctor` compares them.
-- It reads only catalogues that everyone may, and nothing that a dump and restore would change.
create function ledger_data.schema_objects() returns table (kind text, name text, digest text)
language sql stable
-- These decide how definitions are printed.
set search_path = pg_catalog, pg_temp set quote_all_identifiers = off set standard_conforming_strings = on
set timezone = 'UTC' set datestyle = 'ISO, YMD' set intervalstyle = postgres set extra_float_digits = 1
set bytea_output = hex set jit = off
as $$
    with schemas as (
        select * from pg_namespace where nspname in ('ledger', 'ledger_data')
    ), relations as (
        select oid::regclass::text as name, * from pg_class where relnamespace in (select oid from schemas)
    ), functions as (
        select oid::regprocedure::text as name, * from pg_proc where pronamespace in (select oid from schemas)
    ), columns as (
        select format('%s.%I', r.name, a.attname) as name, a.*
        from relations r join pg_attribute a on a.attrelid = r.oid
        where r.relkind in ('r', 'p', 'c') and a.attnum > 0 and not a.attisdropped
    ), rights (name, acl) as (
        select 'schema ' || nspname, coalesce(nspacl, acldefault('n', nspowner)) from schemas
        union all
        select name, coalesce(relacl, acldefault(case relkind when 'S' then 's' else 'r' end::"char", relowner))
        from relations where relkind not in ('i', 'I', 'c')
        union all
        select name, coalesce(proacl, acldefault('f', proowner)) from functions
        union all
        select format('%s.%I', r.name, a.attname), a.attacl from relations r join pg_attribute a on a.attrelid = r.oid
        where a.attacl is not null and not a.attisdropped
    ), objects (kind, name, definition) as (
        select 'schema', nspname::text, nspowner::regrole::text from schemas
        union all
        select case relkind when 'v' then 'view' when 'S' then 'sequence' when 'c' then 'type' else 'table' end, name,
            concat_ws(
                '|', relowner::regrole, relpersistence, relrowsecurity, relforcerowsecurity,
                -- A table's options are tuning, but a view's say whose rights it reads with.
                case when relkind = 'v' then concat(reloptions, pg_get_viewdef(oid)) end,
                (select row(seqincrement, seqcache, seqcycle) from pg_sequence where seqrelid = oid)
            )
        from relations where relkind not in ('i', 'I')
        union all
        select 'column', name, concat_ws(
            '|', format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated, attcollation::regcollation,
            (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = attrelid and adnum = attnum)
        )
        from columns
        union all
        select 'index', r.name, concat(pg_get_indexdef(r.oid), i.indisvalid)
        from relations r join pg_index i on i.indexrelid = r.oid
        union all
        -- Since version 18, NOT NULL is listed here too. A restore regroups the brackets of a chain of ANDs, which
        -- the pretty form leaves out.
        select 'constraint', format('%I on %s', c.conname, r.name), pg_get_constraintdef(c.oid, true)
        from relations r join pg_constraint c on c.conrelid = r.oid where c.contype <> 'n'
        union all
        select 'trigger', format('%I on %s', t.tgname, r.name), row(pg_get_triggerdef(t.oid), t.tgenabled)::text
        from relations r join pg_trigger t on t.tgrelid = r.oid where not t.tgisinternal
        union all
        select 'rule', format('%I on %s', w.rulename, r.name), pg_get_ruledef(w.oid)
        from relations r join pg_rewrite w on w.ev_class = r.oid where w.rulename <> '_RETURN'
        union all
        select 'policy', format('%I on %s', p.polname, r.name), row(
            p.polcmd, p.polpermissive, array(select unnest(p.polroles)::regrole::text order by 1),
            pg_get_expr(p.polqual, p.polrelid), pg_get_expr(p.polwithcheck, p.polrelid)
        )::text
        from relations r join pg_policy p on p.polrelid = r.oid
        union all
        select 'function', name,
            concat(proowner::regrole, case when prokind <> 'a' then pg_get_functiondef(oid) end)
        from functions
        union all
        select 'grant', format('on %s to %s', name, case grantee when 0 then 'public' else grantee::regrole::text end),
            string_agg(distinct privilege_type || is_grantable, ',' order by privilege_type || is_grantable)
        from rights, aclexplode(acl)
        group by rights.name, grantee
    )
    -- pgvector may move to another schema.
    select kind, replace(name, pgvector || 'halfvec', 'halfvec'), encode(sha256(convert_to(
        replace(replace(replace(replace(definition, pgvector || 'halfvec', 'halfvec'), 'OPERATOR(' || pgvector, 'OPERATOR('),
            pgvector || 'binary_quantize', 'binary_quantize'), pgvector || 'hamming_distance', 'hamming_distance'), 'UTF8'
    )), 'hex')
    from objects,
        (select coalesce(min(extnamespace::regnamespace || '.'), '') from pg_extension where extname = 'vector') e (pgvector)
$$;

create type ledger_data.ending as (
    ended_at timestamptz,
    ended_by text,
    by_rival boolean
);

-- One write. Its records become known together. These are the first columns of every ledger table.
create type ledger_data.entry as (
    tenant_id text,
    entry_no bigint,
    recorded_at timestamptz,
    role text,
    actor text
);

-- A row of ledger.facts.
create type ledger_data.fact as (
    tenant_id text,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    score float8,
    support float8,
    claim_ids text[],
    qualifiers jsonb,
    last_seen timestamptz,
    expires_at timestamptz
);

-- A row of ledger.changes and ledger.impact.
create type ledger_data.fact_change as (
    fact_id text,
    subject_id text,
    predicate text,
    change text,  -- added, removed, replaced, or evidence: the same value on other claims or support
    old_object_id text,
    old_value jsonb,
    old_score float8,
    old_claim_ids text[],
    new_object_id text,
    new_value jsonb,
    new_score float8,
    new_claim_ids text[]
);

-- A row of ledger.fact_versions.
create type ledger_data.fact_version as (
    tenant_id text,
    version_id text,
    fact_id text,
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    ended_at timestamptz,
    policy_scope text[],
    status text,
    confidence float8,
    ttl_days float8,
    start_at timestamptz,
    last_seen timestamptz,
    known_at timestamptz,
    claim_ids text[]
);

create type ledger_data.incoming_claim as (
    line integer,
    claim_id text,
    policy_scope text[],
    subject_id text,
    predicate text,
    object_id text,
    value jsonb,
    source_document_id text,
    source_revision text,
    span_start integer,
    span_end integer,
    extractor_version text,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    valid_to_precision text,
    confidence float8,
    observed_at timestamptz,
    ttl_days float8,
    description text,
    qualifiers jsonb,
    event_id text,
    grounding text,
    offered_quote text,
    flow_id text,
    flow_template text,
    flow_version integer
);

create type ledger_data.incoming_document as (
    line integer,
    document_id text,
    source_id text,
    kind text,
    policy_scope text[],
    text text,
    revision text,
    title text,
    uri text,
    metadata jsonb,
    published_at timestamptz,
    page_starts integer[]
);

-- A claim with its state, weight and predicate rules as one reading knows them.
-- The fields of fixed width that are never null come first, where the server finds them without a search.
create type ledger_data.known_claim as (
    claim_no bigint,
    entry_no bigint,
    weight float8,
    strength float8,
    start_at timestamptz,
    last_seen timestamptz,
    min_score float8,
    accept_at float8,
    value_key uuid,
    reviewed boolean,
    stands boolean,  -- accepted or outdated
    is_single boolean,  -- cardinality one
    claim_id text,
    source_id text,
    scopes text[],
    subject_id text,  -- with object_id: merges resolved
    predicate text,  -- aliases resolved
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    qualifiers jsonb,
    state text,
    stated_seen timestamptz,  -- as last_seen, but only from dates that a writer gave
    outdated_at timestamptz,
    ttl_days float8,
    half_life_days float8,
    document_id text,
    extractor_version text,
    grounding text
);

-- What became of one row of a write.
create type ledger_data.outcome as (
    line integer,
    id text,
    status text,
    field text,
    reason text
);

-- How a passage matches a query, before the signals are weighed.
create type ledger_data.passage_match as (
    chunk_no bigint,
    document_id text,
    span_start integer,
    weights jsonb,  -- each query term that it holds, with its part of the BM25 score
    similarity float8  -- null while it has no vector
);

-- A standing FactVersion, on its way to an audience's graph.
create type ledger_data.projected_version as (
    version_no bigint,  -- the number of its first standing claim
    fact_no bigint,
    confidence float8,
    is_latest boolean,
    version_id text,
    status text,
    scopes text[],
    claim_nos bigint[],
    claim_ids text[],
    object_id text,
    value jsonb,
    valid_from timestamptz,
    valid_to timestamptz,
    ttl_days float8
);

-- A state that a claim should be given.
create type ledger_data.proposal as (
    claim_no bigint,
    state text,
    reason text,
    reviewed boolean
);

-- The point of view of a read.
create type ledger_data.reading as (
    tenant_id text,
    scopes text[],
    valid_at timestamptz,
    known_at timestamptz,  -- null reads all that has committed, sealed or not
    min_weight float8,
    vocabulary_no bigint,
    vocabulary_version text,
    is_open boolean,
    identities_no bigint  -- the last known row of identities; null while nothing was ever merged
);

-- Where a processor's messages go, and the instance that they belong to.
create type ledger_data.route as (
    flow_id text,
    flow_template text,
    flow_version integer,
    readers text[],  -- the processors that read the queue
    settings jsonb  -- only the default instance has any: it has no row to keep them in
);

-- What BM25 knows of a query's terms within a reading's scopes. The arrays run from the rarest term.
create type ledger_data.term_statistics as (
    terms text[],
    rarities float8[],  -- scaled so that a term of one item has about 1
    items bigint[],  -- that hold the term
    ceilings float8[],  -- the most that the term adds to any score
    mean_length float8
);

-- A claim at one world time.
create type ledger_data.weighed_claim as (
    known ledger_data.known_claim,
    status text,  -- live, or the reason why not
    ends_at timestamptz,
    ended_by text,
    expires_at timestamptz,
    age_days float8,
    decay float8
);

create table ledger_data.record (
    tenant_id text not null,
    entry_no bigint not null,
    recorded_at timestamptz not null,
    role text not null,
    actor text,
    -- A reader must hold all of these. Empty for a record that the whole tenant shares.
    scopes text[] not null,
    -- AGE's ids have no room for more. A Citus node's own numbers, which must never be used, are all higher.
    record_no bigint not null default nextval('ledger_data.numbers') check (record_no < 140737488355328),
    -- Hashed into the log and erased with the record, so that the log cannot confirm a guess at erased text.
    salt uuid not null default gen_random_uuid(),
    primary key (tenant_id, record_no)
);
comment on table ledger_data.record is 'Always empty: the columns that every ledger table starts with.';

create table ledger_data.documents (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    source_id text not null,
    kind text not null check (kind in ('document', 'event')),
    unique (tenant_id, document_id),
    check (cardinality(scopes) > 0)
);
create index documents_by_source on ledger_data.documents (tenant_id, source_id);

-- Apart from publications, so that correcting a title renews no claim.
create table ledger_data.document_details (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    revision text not null,
    title text,
    uri text,
    metadata jsonb,
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id)
);
create index document_details_by_revision
    on ledger_data.document_details (tenant_id, document_id, revision, entry_no, record_no);

create table ledger_data.publications (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    revision_no bigint not null,
    published_at timestamptz not null,
    is_stated boolean not null  -- false where published_at is only the time of recording
);
create index publications_by_document on ledger_data.publications (tenant_id, document_id, published_at, record_no);
create index publications_by_revision on ledger_data.publications (tenant_id, revision_no, published_at, record_no);

create table ledger_data.revisions (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    revision text not null,
    length integer not null,
    -- The text is kept as uncompressed bytes with marks (see `marks`), so a quote costs its own size to read.
    marks integer[] not null,
    body bytea not null,
    page_starts integer[],
    unique (tenant_id, document_id, revision),
    unique (tenant_id, record_no, document_id, revision, length),
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id),
    constraint revision_names_its_text
        check (revision = 'sha256:' || encode(sha256(body), 'hex') and length = length(body, 'UTF8'))
);
alter table ledger_data.revisions alter column body set storage external, alter column body set statistics 0;

create table ledger_data.weights (
    like ledger_data.record including all excluding comments,
    source_id text not null,
    weight float8 not null check (weight between 0 and 1),
    is_loaded boolean not null  -- from a load folder
);
create index weights_by_source on ledger_data.weights (tenant_id, source_id, entry_no, record_no);

create table ledger_data.claims (
    like ledger_data.record including all excluding comments,
    claim_id text not null,
    content uuid not null,  -- a digest that tells a retry from another claim under the same id
    subject_id text not null,
    predicate text not null,
    object_id text,
    value jsonb,
    value_key uuid not null,  -- a digest of the object or the value, which may be too long to index
    source_id text not null,
    document_id text not null,
    revision text not null,
    revision_no bigint not null,
    revision_length integer not null,  -- held true by the foreign key, so that a check can bound the span
    span_start integer not null,
    span_end integer not null,
    extractor_version text not null,
    event_id text,
    valid_from timestamptz,
    valid_from_precision text,
    valid_to timestamptz,
    valid_to_precision text,
    confidence float8 not null,
    observed_at timestamptz not null,
    observed_is_stated boolean not null,  -- false where observed_at is only the time of recording
    ttl_days float8,
    description text,
    qualifiers jsonb,
    -- Only for claims that our own extractor made: was the model's quote in the chunk? If not, the span is the chunk.
    grounding text check (grounding in ('found', 'not found')),
    offered_quote text,
    -- Only for claims that an instance of a flow made.
    flow_id text,
    flow_template text,
    flow_version integer,
    unique (tenant_id, claim_id),
    foreign key (tenant_id, revision_no, document_id, revision, revision_length)
        references ledger_data.revisions (tenant_id, record_no, document_id, revision, length),
    constraint span_is_inside_its_revision
        check (0 <= span_start and span_start < span_end and span_end <= revision_length),
    constraint has_an_object_or_a_value check (num_nonnulls(object_id, value) = 1),
    constraint value_is_a_scalar check (jsonb_typeof(value) in ('string', 'number', 'boolean')),
    constraint window_is_not_empty check (valid_from < valid_to),
    constraint confidence_is_a_share check (confidence between 0 and 1),
    constraint ttl_is_positive check (ttl_days > 0 and ttl_days <= 365000),
    constraint has_scopes check (cardinality(scopes) > 0)
);
-- Fixed, or where one hub has most claims, a plan for any subject would expect them all and pass over these indexes.
alter table ledger_data.claims alter column subject_id set (n_distinct = -0.2),
    alter column object_id set (n_distinct = -0.2), alter column document_id set (n_distinct = -0.05);
create index claims_by_fact on ledger_data.claims (tenant_id, subject_id, predicate, value_key) include (record_no);
create index claims_by_object on ledger_data.claims (tenant_id, object_id) where object_id is not null;
create index claims_by_document on ledger_data.claims (tenant_id, document_id);

-- A claim is a candidate until its first decision. All are written under the tenant's `decide` lock, which
-- erasure takes too: that keeps claim_no valid, at less cost than a foreign key.
create table ledger_data.decisions (
    like ledger_data.record including all excluding comments,
    claim_no bigint not null,
    claim_id text not null,
    state text not null check (state in ('candidate', 'accepted', 'rejected', 'retracted', 'outdated')),
    reason text not null,
    decided_by text not null,
    reviewed boolean not null,  -- the state is a reviewer's verdict
    vocabulary_version text,
    -- What later publications did to the quote. Null while the document has only one.
    renewed_at timestamptz,
    stated_renewed_at timestamptz,
    outdated_at timestamptz
);
create index decisions_by_claim on ledger_data.decisions (tenant_id, claim_no, entry_no, record_no);

-- What was said to name an entity. A reader gets the latest row that they may see.
create table ledger_data.entities (
    like ledger_data.record including all excluding comments,
    entity_id text not null,
    name text not null,
    type text,
    description text,
    identifiers jsonb,
    document_id text,
    -- Only for extracted entities: by what, and from which chunk.
    extractor_version text,
    revision_no bigint,
    span_start integer,
    span_end integer,
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id),
    check (cardinality(scopes) > 0)
);
create index entities_by_id on ledger_data.entities (tenant_id, entity_id, entry_no, record_no);
create index entities_by_document on ledger_data.entities (tenant_id, document_id, entity_id) where document_id is not null;
-- No name is blank. The condition keeps other queries from taking this index for its tenant alone.
create index entities_by_name on ledger_data.entities (tenant_id, left(name, 100)) where name <> '';

create table ledger_data.events (
    like ledger_data.record including all excluding comments,
    event_id text not null,
    document_id text not null,
    revision_no bigint not null,
    type text,
    time timestamptz,  -- null if the text that it was extracted from gives none
    participants text[] not null,
    -- Only for extracted events.
    description text,
    span_start integer,
    span_end integer,
    extractor_version text,
    unique (tenant_id, event_id),
    foreign key (tenant_id, revision_no) references ledger_data.revisions (tenant_id, record_no)
);
create index events_by_document on ledger_data.events (tenant_id, document_id);
create index events_by_participant on ledger_data.events using gin (participants);

-- An extractor version has read this text of a document, in whichever revision, and need not read it again.
create table ledger_data.extractions (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    chunk_digest text not null,
    extractor_version text not null,
    revision text not null,
    span_start integer not null,
    span_end integer not null,
    claims integer not null,
    refusals jsonb not null,  -- what the model returned that could not be stored, with the reasons
    unique (tenant_id, document_id, chunk_digest, extractor_version),
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id)
);

-- The model, prompt and settings that an extractor version stands for.
create table ledger_data.extractors (
    like ledger_data.record including all excluding comments,
    version text not null,
    definition jsonb not null,
    unique (tenant_id, version)
);

-- What the merges come to: the id that stands for an entity from then on, so that a read follows no chain.
-- Written under the `decide` lock, so the rows known at any time are those up to one number.
create table ledger_data.identities (
    like ledger_data.record including all excluding comments,
    entity_id text not null,
    canonical_id text not null
);
create index identities_by_entity on ledger_data.identities (tenant_id, entity_id, entry_no, record_no);
create index identities_by_canonical on ledger_data.identities (tenant_id, canonical_id);

-- Decisions on which ids are one entity. An entity's latest merge or unmerge says whether it hangs under another.
create table ledger_data.merges (
    like ledger_data.record including all excluding comments,
    action text not null check (action in ('merge', 'unmerge', 'keep apart')),
    entity_id text not null,
    other_id text not null,
    reason text not null,
    decided_by text not null,
    check (entity_id <> other_id)
);
create index merges_by_entity on ledger_data.merges (tenant_id, entity_id, entry_no, record_no);
create index merges_by_other on ledger_data.merges (tenant_id, other_id);

-- A vocabulary's rules, once for each spelling: the predicate's own name and each alias.
create table ledger_data.predicates (
    like ledger_data.record including all excluding comments,
    vocabulary_no bigint not null,
    spelling text not null,
    predicate text not null,
    is_single boolean not null,
    ttl_days float8 check (ttl_days > 0),
    half_life_days float8 check (half_life_days > 0),
    min_score float8 not null check (min_score between 0 and 1),
    accept_at float8 not null check (accept_at between 0 and 1),
    needs_review boolean not null,
    subject_types text[],
    object_types text[],
    spellings text[] not null,
    label text,  -- its own edge label in the graphs, if it has one
    unique (tenant_id, vocabulary_no, spelling)
);

-- Kept apart from the decisions that they cause, since a verdict outlives a retraction of its claim.
create table ledger_data.reviews (
    like ledger_data.record including all excluding comments,
    claim_no bigint not null,
    claim_id text not null,
    verdict text not null check (verdict in ('accepted', 'rejected')),
    reason text not null,
    foreign key (tenant_id, claim_no) references ledger_data.claims (tenant_id, record_no)
);
create index reviews_by_claim on ledger_data.reviews (tenant_id, claim_no, entry_no, record_no);

-- Whether an extracted claim's quote supports it, as a model judged.
create table ledger_data.support_checks (
    like ledger_data.record including all excluding comments,
    claim_no bigint not null,
    claim_id text not null,
    is_supported boolean not null,
    checker text not null,
    unique (tenant_id, claim_no),
    foreign key (tenant_id, claim_no) references ledger_data.claims (tenant_id, record_no)
);

-- A FactVersion faded, was overtaken, expired or came back, as a worker saw it for the audience in `scopes`.
create table ledger_data.transitions (
    like ledger_data.record including all excluding comments,
    version_id text not null,
    claim_no bigint not null,  -- one of the version's claims, with which this row is erased
    status text not null,
    seen_at timestamptz not null
);
create index transitions_by_version on ledger_data.transitions (tenant_id, version_id, entry_no, record_no);

create table ledger_data.vocabularies (
    like ledger_data.record including all excluding comments,
    version text not null,
    is_open boolean not null,
    definition jsonb not null,
    unique (tenant_id, version)
);

-- The latest row for a target says whether it is withdrawn. An erasure's row is its audit record.
create table ledger_data.withdrawals (
    like ledger_data.record including all excluding comments,
    action text not null check (action in ('retract', 'erase', 'reinstate')),
    kind text not null check (kind in ('claim', 'document', 'source', 'extractor', 'tenant')),
    target text not null,
    reason text not null,
    erased int8multirange,  -- the numbers of the records that were destroyed
    check ((action = 'erase') = (erased is not null))
);
create index withdrawals_by_target on ledger_data.withdrawals (tenant_id, kind, target, entry_no, record_no);
create index withdrawals_that_erase on ledger_data.withdrawals (tenant_id, entry_no) where action = 'erase';

-- Row locks, not advisory ones: any login can take an advisory lock, and so could stall another tenant.
create table ledger_data.locks (
    tenant_id text not null,
    name text not null,
    primary key (tenant_id, name)
);

-- Every record, in gapless order of ledger time: the change feed and the leaves of the Merkle tree.
create table ledger_data.log (
    tenant_id text not null,
    position bigint not null,
    known_at timestamptz not null,
    record_no bigint not null,
    entry_no bigint not null,
    kind text not null,
    digest bytea not null,
    primary key (tenant_id, position)
);

-- Entries that wait for their ledger time. A row shows only once its write has committed, however late.
create table ledger_data.pending (
    tenant_id text not null,
    entry_no bigint not null,
    primary key (tenant_id, entry_no)
);

-- The ledger time of each entry.
create table ledger_data.seals (
    tenant_id text not null,
    entry_no bigint not null,
    known_at timestamptz not null,
    primary key (tenant_id, entry_no)
);

create table ledger_data.analysts (
    tenant_id text not null,
    role text not null,
    scopes text[] not null check (cardinality(scopes) > 0),
    primary key (tenant_id, role)
);

-- Goes into the ids of extracted entities. Merges show those to the whole tenant, who must not be able to test
-- a guess at a hidden name against one.
create table ledger_data.id_salts (
    tenant_id text not null primary key,
    secret uuid not null default gen_random_uuid()
);

-- The sets of scopes in use. A set may stand twice: a unique key would make one writer wait for another's commit.
create table ledger_data.scope_sets (
    tenant_id text not null,
    entry_no bigint not null,
    scopes text[] not null
);
create index scope_sets_by_tenant on ledger_data.scope_sets (tenant_id);
alter table ledger_data.scope_sets replica identity full;  -- With no key, Citus needs this to move a shard.

-- Cypher that an operator has vetted, for callers who may choose only its parameters.
create table ledger_data.templates (
    tenant_id text not null,
    name text not null,
    description text not null,
    query text not null,
    parameters jsonb not null,
    columns text[] not null,
    primary key (tenant_id, name)
);

create table ledger_data.audiences (
    tenant_id text not null,
    audience_no bigint not null default nextval('ledger_data.numbers'),
    scopes text[] not null,
    is_declared boolean not null default false,
    is_whole boolean not null default false,  -- it holds all the tenant's scopes
    graph_name text,  -- null until AGE is installed
    primary key (tenant_id, audience_no)
);

-- Replaced when a revision is ingested with other settings. Claims cite the revision, never a chunk.
create table ledger_data.chunks (
    tenant_id text not null,
    chunk_no bigint not null default nextval('ledger_data.numbers'),
    scopes text[] not null,
    document_id text not null,
    revision_no bigint not null,
    span_start integer not null,
    span_end integer not null,
    digest text not null,
    chunking jsonb not null,
    primary key (tenant_id, chunk_no),
    foreign key (tenant_id, revision_no) references ledger_data.revisions (tenant_id, record_no) on delete cascade
);
create index chunks_by_revision on ledger_data.chunks (tenant_id, revision_no, span_start);

-- Disposable: each audience's hierarchy, as the worker last left it. Reads work size and rank out anew.
create table ledger_data.communities (
    tenant_id text not null,
    audience_no bigint not null,
    community_no bigint not null,
    parent_no bigint,
    level integer not null,
    is_leaf boolean not null,
    size integer not null,
    rank integer not null,
    shape text not null,  -- a digest of the numbers of its members' relations, which holds nothing of their text
    primary key (tenant_id, audience_no, community_no)
);
create index communities_by_parent on ledger_data.communities (tenant_id, parent_no) where parent_no is not null;

-- Disposable. An entity has a row at each level of its branch.
create table ledger_data.community_members (
    tenant_id text not null,
    audience_no bigint not null,
    community_no bigint not null,
    entity_id text not null,
    primary key (tenant_id, audience_no, entity_id, community_no),
    foreign key (tenant_id, audience_no, community_no) references ledger_data.communities on delete cascade
);
-- The condition keeps a lookup by entity off this index, when it is planned while the table is still empty.
create index community_members_by_community on ledger_data.community_members (tenant_id, audience_no, community_no)
where community_no is not null;

-- Disposable: whether an audience's communities have caught up with its stored facts.
create table ledger_data.community_progress (
    tenant_id text not null,
    audience_no bigint not null,
    change_no bigint not null default nextval('ledger_data.numbers'),
    seen_no bigint not null default 0,  -- the change_no that the last finished run started from
    -- Replaced by a run and by an erasure, so that a result worked out before either is not stored.
    generation bigint not null default nextval('ledger_data.numbers'),
    primary key (tenant_id, audience_no)
);

-- The models for which a tenant's vectors are kept up.
create table ledger_data.embedders (
    tenant_id text not null,
    model text not null,
    backfill_no bigint,  -- its jobs under this number embed what was there before it
    is_whole boolean not null default false,  -- those jobs are done
    change_no bigint not null default nextval('ledger_data.numbers'),  -- see vectors_mark
    primary key (tenant_id, model)
);

-- Disposable: what a model made of an entity's descriptions. Audiences that see the same ones share a row.
create table ledger_data.entity_descriptions (
    tenant_id text not null,
    entity_id text not null,
    scopes text[] not null,  -- all those of the descriptions that it was chosen from
    description text not null,
    source_nos bigint[] not null,  -- the entity records that the model was given
    cited_nos bigint[] not null,
    check (cited_nos <@ source_nos)
);
create index entity_descriptions_by_entity on ledger_data.entity_descriptions (tenant_id, entity_id);
alter table ledger_data.entity_descriptions replica identity full;  -- With no key, Citus needs this to move a shard.

-- Disposable: each way that an entity was named, once however often. Withdrawn names stay, and reads pass over them.
create table ledger_data.entity_names (
    tenant_id text not null,
    name_no bigint not null,  -- the number of the record that brought it
    scopes text[] not null,
    entity_id text not null,
    name text not null,
    type text,
    is_extracted boolean not null,
    name_key bigint not null,
    identifier_keys bigint[] not null,
    loose_keys bigint[] not null,
    primary key (tenant_id, name_no)
);
create index entity_names_by_entity on ledger_data.entity_names (tenant_id, entity_id);

-- Disposable: one vector for each value of a fact and set of scopes, current or not, so that search can go back in time.
create table ledger_data.fact_vectors (
    tenant_id text not null,
    model text not null,
    claim_no bigint not null,  -- the first standing claim of that value
    scopes text[] not null,
    sentence text not null,
    embedding halfvec not null,
    primary key (tenant_id, model, claim_no)
);
alter table ledger_data.fact_vectors alter column embedding set statistics 0;

-- Disposable: each audience's facts as the workers last saw them. Reads never use this; graphs are made from it.
create table ledger_data.facts (
    tenant_id text not null,
    audience_no bigint not null,
    fact_no bigint not null,  -- the number of its first standing claim, which finds it even after its id changes
    fact_id text not null,
    subject_id text not null,
    predicate text not null,
    is_single boolean not null,
    object_id text,  -- this and the next four are null unless the fact has a current value
    value jsonb,
    support float8,
    claim_ids text[],
    label text,  -- of its edge in the entity graph
    expire_at timestamptz,
    decay_at timestamptz,
    seen_no bigint not null,  -- the tenant's latest decision when this was worked out
    primary key (tenant_id, audience_no, fact_no)
);
create index facts_due_to_expire on ledger_data.facts (tenant_id, expire_at) where expire_at is not null;
create index facts_due_to_decay on ledger_data.facts (tenant_id, decay_at) where decay_at is not null;

-- What has changed in an audience's stored facts, and is not yet in its graph. The stored facts do not change again
-- until it is, so the graph is always written from the very rows that this describes.
create table ledger_data.graph_changes (
    tenant_id text not null,
    audience_no bigint not null,
    reading ledger_data.reading not null,
    claim_nos bigint[] storage external not null,
    record_nos bigint[] storage external not null,
    gone ledger_data.facts[] storage external,
    versions ledger_data.projected_version[] storage external not null,
    primary key (tenant_id, audience_no)
);
alter table ledger_data.graph_changes alter column gone set statistics 0, alter column reading set statistics 0,
    alter column versions set statistics 0;

-- A job names records, or a message, by number and holds none of their text.
create table ledger_data.jobs (
    tenant_id text not null,
    queue text not null,
    job_no bigint not null default nextval('ledger_data.numbers'),
    flow_id text not null default 'default',  -- the instance whose work it is
    record_nos bigint[] storage external not null,  -- compressing them takes longer than writing them
    size integer not null,
    entry_no bigint,  -- set where this job validates all the claims that an entry appended
    audience_no bigint,  -- set where only one audience needs the work
    settings jsonb,
    created_at timestamptz not null default clock_timestamp(),
    attempts integer not null default 0,
    run_after timestamptz not null default '-infinity',
    leased_at timestamptz,  -- null unless a worker has it, until run_after
    last_error text,
    primary key (tenant_id, queue, job_no)
);
create index jobs_by_flow on ledger_data.jobs (tenant_id, queue, flow_id, job_no);
-- These jobs work from whatever is there when they run, so one for each audience or community is enough.
create unique index jobs_once on ledger_data.jobs (tenant_id, queue, record_nos) where queue in ('communities', 'summarise');

-- Disposable: two entities that may be one. A pair can stand once for each set of scopes that shows the likeness.
create table ledger_data.merge_proposals (
    tenant_id text not null,
    proposal_no bigint not null default nextval('ledger_data.numbers'),
    scopes text[] not null,
    entity_id text not null,
    other_id text not null,
    basis text not null,
    score float8 not null,
    state text not null check (state in ('new', 'queued', 'review')),
    primary key (tenant_id, proposal_no)
);
create index merge_proposals_by_pair on ledger_data.merge_proposals (tenant_id, entity_id, other_id);
create index merge_proposals_new on ledger_data.merge_proposals (tenant_id) where state = 'new';

-- What the model said of a pair. These were paid for, so a rebuild keeps them.
create table ledger_data.merge_verdicts (
    tenant_id text not null,
    entity_id text not null,
    other_id text not null,
    verdict text not null check (verdict in ('same', 'different', 'unsure')),
    primary key (tenant_id, entity_id, other_id)
);
create index merge_verdicts_by_other on ledger_data.merge_verdicts (tenant_id, other_id);

-- Each call that was paid for, and its reply if that could be used. A reply is erased with any document or entity
-- that went into its request.
create table ledger_data.model_calls (
    tenant_id text not null,
    call_no bigint not null default nextval('ledger_data.numbers'),
    request_digest text not null,
    purpose text not null,
    model text not null,
    document_ids text[] not null,
    entity_ids text[] not null,
    reply text,
    prompt_tokens integer not null,
    completion_tokens integer not null,
    slot text,  -- for answers: a digest of the question and of all that it was asked under
    primary key (tenant_id, call_no)
);
create index model_calls_by_request on ledger_data.model_calls (tenant_id, request_digest);
create index model_calls_by_slot on ledger_data.model_calls (tenant_id, slot) where slot is not null and reply is not null;

-- Disposable: the blocking keys of entity_names and name_vectors. A GIN index could not start with the tenant.
create table ledger_data.name_keys (
    tenant_id text not null,
    key bigint not null,
    name_no bigint not null,
    primary key (tenant_id, key, name_no)
);

-- Disposable: one vector for each of entity_names and each model.
create table ledger_data.name_vectors (
    tenant_id text not null,
    model text not null,
    name_no bigint not null,
    scopes text[] not null,
    type text,
    keys bigint[] not null,
    embedding halfvec not null,
    primary key (tenant_id, model, name_no)
);
alter table ledger_data.name_vectors alter column embedding set statistics 0;

-- Disposable: one vector for each chunk and model.
create table ledger_data.passage_vectors (
    tenant_id text not null,
    chunk_no bigint not null,
    model text not null,
    scopes text[] not null,
    digest text not null,  -- of the document's id and what was embedded, so that a later revision can reuse it
    embedding halfvec not null,
    primary key (tenant_id, chunk_no, model),
    foreign key (tenant_id, chunk_no) references ledger_data.chunks on delete cascade
);
create index passage_vectors_by_digest on ledger_data.passage_vectors (tenant_id, digest);
alter table ledger_data.passage_vectors alter column embedding set statistics 0;

-- The models that a newer one replaced. A worker that was already running then does not bring its model back.
create table ledger_data.retired_embedders (
    tenant_id text not null,
    model text not null,
    retired_at timestamptz not null,
    primary key (tenant_id, model)
);

-- Disposable: the chunks and claims in the keyword index. `terms` leads to their postings, which have no second index.
create table ledger_data.search_items (
    tenant_id text not null,
    item_no bigint not null,  -- the chunk's or the claim's number
    kind text not null check (kind in ('passage', 'claim')),
    scopes text[] not null,
    document_id text not null,
    length integer not null,
    terms jsonb not null,  -- each with its frequency
    primary key (tenant_id, item_no)
) with (toast_tuple_target = 8000);  -- a search reads the terms of hundreds of passages, so they stay uncompressed
create index search_items_by_document on ledger_data.search_items (tenant_id, document_id);
alter table ledger_data.search_items alter column terms set statistics 0;

-- Disposable: the keyword index. A GIN index could not start with the tenant, and holds no frequencies.
-- A row lists a term's items within one block of numbers, since a row for each would cost far more to write and to read.
create table ledger_data.search_postings (
    tenant_id text not null,
    kind text not null,
    term text collate "C" not null,
    block_no bigint not null,
    scopes_key text not null,  -- a digest, since the scopes may be too long to index
    items integer not null,
    top_frequency integer not null,
    least_length integer not null,
    scopes text[] not null,
    -- These run in step. Compressing them would take longer than writing them.
    item_nos bigint[] storage external not null,
    frequencies integer[] storage external not null,
    lengths integer[] storage external not null,
    document_nos bigint[] storage external,  -- only for passages
    primary key (tenant_id, kind, term, block_no, scopes_key)
);
alter table ledger_data.search_postings alter column item_nos set statistics 0, alter column frequencies set statistics 0,
    alter column lengths set statistics 0, alter column document_nos set statistics 0;

-- Disposable: the size of the keyword index, by scopes, so that a reader's scores owe nothing to hidden text.
create table ledger_data.search_totals (
    tenant_id text not null,
    kind text not null,
    scopes text[] not null,
    scopes_key text not null,  -- a digest, since the scopes may be too long to index
    items bigint not null,
    length bigint not null,
    primary key (tenant_id, kind, scopes_key)
);

-- Disposable: what a model wrote about a community. Extracts are not stored.
create table ledger_data.summaries (
    tenant_id text not null,
    audience_no bigint not null,
    community_no bigint not null,
    title text not null,
    text text not null,
    findings jsonb not null,
    inputs jsonb not null,  -- from each claim's id to the sentence that the model got for it, also by way of a child
    basis text not null,  -- tells when the community has gained or lost facts since
    document_ids text[] not null,  -- with entity_ids: whose erasure takes it along
    entity_ids text[] not null,
    model text not null,
    position bigint not null,
    primary key (tenant_id, audience_no, community_no),
    foreign key (tenant_id, audience_no, community_no) references ledger_data.communities on delete cascade
);

-- The levels that an operator wants a model to summarise. Kept by scopes, since audiences come and go in a rebuild.
create table ledger_data.summary_choices (
    tenant_id text not null,
    scopes text[] not null,  -- empty for all the tenant's scopes, now and to come
    levels integer[] not null,
    primary key (tenant_id, scopes)
);

-- Entities whose descriptions changed. Unlike jobs, a thousand mentions make one row, and without a model it just stays.
create table ledger_data.undescribed (
    tenant_id text not null,
    entity_id text not null,
    primary key (tenant_id, entity_id)
);

-- The chunks that an instance's extractor has still to read.
create table ledger_data.unread_chunks (
    tenant_id text not null,
    chunk_no bigint not null,
    flow_id text not null,
    document_id text not null,
    digest text not null,
    settings jsonb,  -- of its job
    is_queued boolean not null default true,  -- false: passed over while it was withdrawn
    primary key (tenant_id, chunk_no, flow_id),
    foreign key (tenant_id, chunk_no) references ledger_data.chunks on delete cascade
);
create index unread_chunks_by_text on ledger_data.unread_chunks (tenant_id, document_id, digest);

-- Disposable: the signs of the fact and passage vectors, a bit for each dimension, in blocks of numbers.
-- Unlike a graph index, they take no time to build, and what one reader finds owes nothing to vectors hidden from them.
create table ledger_data.vector_signs (
    tenant_id text not null,
    model text not null,
    kind text not null check (kind in ('passage', 'claim')),
    block_no bigint not null,
    scopes_key text not null,  -- a digest, since the scopes may be too long to index
    items integer not null,
    scopes text[] not null,
    item_nos bigint[] storage external not null,
    signs varbit[] storage external not null,
    primary key (tenant_id, model, kind, block_no, scopes_key)
);
alter table ledger_data.vector_signs alter column item_nos set statistics 0, alter column signs set statistics 0;

-- Disposable: numbers for the vertices that no single record stands for.
create table ledger_data.vertices (
    tenant_id text not null,
    audience_no bigint not null,
    label text not null,
    id text not null,
    vertex_no bigint not null default nextval('ledger_data.numbers'),
    primary key (tenant_id, audience_no, label, id)
);

-- Non-persistent messages: a request, and then its response until the caller collects it. A crash empties the table.
create unlogged table ledger_data.calls (
    tenant_id text not null,
    job_no bigint not null,
    expires_at timestamptz not null,
    request json not null,
    response json,
    primary key (tenant_id, job_no)
);

-- Every version of the operators' templates and parameter definitions. They serve all tenants, so they belong to none.
create table ledger_data.flow_definitions (
    tenant_id text not null default '' check (tenant_id = ''),
    kind text not null check (kind in ('template', 'parameter')),
    name text not null,
    version integer not null,
    definition json not null,  -- not jsonb, which would reorder it
    primary key (tenant_id, kind, name, version)
);

-- Instances of templates. Each keeps its own copy of its template, and its parameters with their defaults filled in,
-- so that nothing changes under it. Queue names hold no tenant, so start_flow keeps ids unique across tenants.
create table ledger_data.flows (
    tenant_id text not null,
    flow_id text not null,
    scopes text[] not null,
    template text not null,
    version integer not null,
    definition json not null,
    parameters jsonb not null,  -- of a secret, only the name of its variable
    is_running boolean not null,
    primary key (tenant_id, flow_id)
);

-- The body of a persistent message that is not a stored record. It goes when its job does.
create table ledger_data.messages (
    tenant_id text not null,
    queue text not null,
    job_no bigint not null,
    document_ids text[] not null,  -- erasing any of these erases it
    body json,  -- null once it must not be used, while its job stays to show a failure
    primary key (tenant_id, queue, job_no),
    foreign key (tenant_id, queue, job_no) references ledger_data.jobs on delete cascade
);
create index messages_by_document on ledger_data.messages (tenant_id, queue, (document_ids[1]));

-- Sets the caller until the transaction ends, so that nothing is left on a pooled connection. It always returns true.
create function ledger_data.act_as(p_tenant text, p_scopes text, p_lock_timeout text) returns boolean
language plpgsql as $$
declare
    v_tenant text;
    v_scopes text[];
    v_set text := set_config('ledger.tenant', p_tenant, true) || set_config('ledger.scopes', p_scopes, true)
        || set_config('timezone', 'UTC', true)
        || set_config('lock_timeout', coalesce(p_lock_timeout, current_setting('lock_timeout')), true);
begin
    -- An analyst's login ignores the settings. Its answers must not pass for those of another tenant or audience.
    v_tenant := ledger.tenant();
    if v_tenant = p_tenant and p_scopes = '*' then
        return true;
    end if;
    v_scopes := ledger.scopes();
    if v_tenant = p_tenant and v_scopes @> nullif(p_scopes, '*')::text[] and v_scopes <@ nullif(p_scopes, '*')::text[] then
        return true;
    end if;
    raise insufficient_privilege using message = format(
        'Your database login is bound to %s.',
        coalesce('tenant ' || v_tenant || ' and the scopes ' || array_to_string(v_scopes, ', '), 'no tenant')
    );
end
$$;

-- For a statement that names its own caller. That is too late for Citus to route it, so `ledger distribute` drops this.
create function ledger_data.act_in_statement(p_tenant text, p_scopes text, p_lock_timeout text) returns boolean
language sql as $$
    select ledger_data.act_as(p_tenant, p_scopes, p_lock_timeout)
$$;

-- Not current_user, which is the owner inside a security definer function.
create function ledger_data.acting_role() returns text
language sql stable as $$
    select coalesce(nullif(current_setting('role'), 'none'), session_user::text)
$$;

create function ledger_data.all_scopes(p_tenant text) returns text[]
language plpgsql stable as $$
begin
    return ledger_data.scope_set(
        array(select unnest(scopes) from ledger_data.scope_sets where tenant_id = p_tenant)
    );
end
$$;

create function ledger_data.bind_analyst(p_role text, p_tenant text, p_scopes text[]) returns void
language plpgsql security definer as $$
begin
    delete from ledger_data.analysts where role = p_role;
    insert into ledger_data.analysts values (p_tenant, p_role, ledger_data.scope_set(p_scopes));
end
$$;

-- May a writer use these scopes? Unlike ledger.scopes(), * here covers scopes that nothing uses yet.
create function ledger_data.holds(p_scopes text[]) returns boolean
language sql stable as $$
    select case current_setting('ledger.scopes')
        when '*' then true
        else p_scopes <@ current_setting('ledger.scopes')::text[]
    end
$$;

-- Are this role's settings believed? The owner is the role under which a coordinator's functions reach its nodes.
create function ledger_data.names_its_caller(p_role text) returns boolean
language sql stable as $$
    select pg_has_role(p_role, 'ledger_service', 'usage') or pg_has_role(p_role, 'ledger_worker', 'usage')
        or p_role = 'ledger_owner'
$$;

create function ledger_data.note_scope_set(p_entry ledger_data.entry, p_scopes text[]) returns void
language plpgsql as $$
begin
    -- The lock keeps the erasure of a tenant from taking the row away before this write commits.
    perform from ledger_data.scope_sets where tenant_id = p_entry.tenant_id and scopes = p_scopes limit 1 for key share;
    if not found then
        insert into ledger_data.scope_sets values (p_entry.tenant_id, p_entry.entry_no, p_scopes);
    end if;
end
$$;

-- Sorted and without repeats, so that equal sets are equal arrays.
create function ledger_data.scope_set(p_scopes text[]) returns text[]
language plpgsql immutable as $$
begin
    if cardinality(p_scopes) = 1 then
        return p_scopes;
    end if;
    return array(select distinct scope collate "C" from unnest(p_scopes) scope order by 1);
end
$$;

create function ledger.scopes() returns text[]
language plpgsql stable security definer as $$
declare
    v_role text := ledger_data.acting_role();
    v_setting text := nullif(current_setting('ledger.scopes', true), '');
begin
    if not ledger_data.names_its_caller(v_role) then
        return (select scopes from ledger_data.analysts where role = v_role);
    elsif v_setting = '*' then
        return ledger_data.all_scopes(ledger.tenant());
    end if;
    return v_setting::text[];
end
$$;
comment on function ledger.scopes is
    'The scopes held: those bound to an analyst''s role, or a service''s ledger.scopes setting (* for all).';

create function ledger.tenant() returns text
language plpgsql stable security definer as $$
declare
    v_role text := ledger_data.acting_role();
begin
    if ledger_data.is_distributed() then
        perform ledger_data.tell_nodes('{ledger.tenant, ledger.scopes, lock_timeout}');
    end if;
    if ledger_data.names_its_caller(v_role) then
        return nullif(current_setting('ledger.tenant', true), '');
    end if;
    -- Anyone can change a setting, so an analyst's is ignored.
    return (select tenant_id from ledger_data.analysts where role = v_role);
end
$$;
comment on function ledger.tenant is
    'The tenant being read: the one bound to an analyst''s role, or a service''s ledger.tenant setting.';

create function ledger_data.writing_tenant() returns text
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
begin
    if v_tenant is null or coalesce(current_setting('ledger.scopes', true), '') in ('', '{}') then
        raise insufficient_privilege using message = 'A write needs the ledger.tenant and ledger.scopes settings.';
    elsif ledger_data.is_on_node() then
        raise insufficient_privilege using message = 'This is a worker node. Write through the coordinator.';
    end if;
    return v_tenant;
end
$$;

-- An audience's point of view. If the audience is gone, it sees nothing.
create function ledger_data.audience_reading(p_audience_no bigint, p_now timestamptz) returns ledger_data.reading
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
begin
    return ledger_data.reading_for(
        v_tenant, (select scopes from ledger_data.audiences where tenant_id = v_tenant and audience_no = p_audience_no), p_now
    );
end
$$;

-- Replaces the levels that a model summarises for the caller's scopes. No levels drop the choice.
create function ledger_data.choose_summaries(p_levels integer[]) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_is_all boolean := current_setting('ledger.scopes') = '*';
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_change_no bigint := nextval('ledger_data.numbers');
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    -- Both ways of naming all scopes are one audience, and so one choice.
    delete from ledger_data.summary_choices
    where tenant_id = v_tenant and (scopes = v_scopes or scopes = '{}' and v_scopes = ledger_data.all_scopes(v_tenant));
    if p_levels <> '{}' then
        if not v_is_all then
            perform ledger_data.own_audience();
        end if;
        insert into ledger_data.summary_choices values (v_tenant, case when v_is_all then '{}' else v_scopes end, p_levels);
    end if;
    update ledger_data.community_progress set change_no = v_change_no
    where tenant_id = v_tenant and audience_no in (
        select audience_no from ledger_data.audiences where tenant_id = v_tenant and scopes = v_scopes
    );
end
$$;

-- The levels that a model summarises for the audience of this reading.
create function ledger_data.chosen_levels(r ledger_data.reading) returns integer[]
language plpgsql stable as $$
begin
    return array(
        select distinct unnest(levels) from ledger_data.summary_choices
        where tenant_id = r.tenant_id and (scopes = r.scopes or scopes = '{}' and r.scopes = ledger_data.all_scopes(r.tenant_id))
    );
end
$$;

-- For each community that still has a relation inside it: its extract, and the model's summary if that may be served.
-- It may while every claim that went into it is live here, in a fact that still reads the same.
create function ledger_data.community_digests(r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[])
returns table (
    community_no bigint, size integer, rank integer, title text, findings jsonb, sentences jsonb, basis text,
    written ledger_data.summaries
)
language sql stable as $$
    select g.community_no, e.size, (select count(distinct id)::integer from unnest(g.documents) d, unnest(d::text[]) id),
        e.title, g.findings, k.sentences, k.basis, (
            select row(s.*)::ledger_data.summaries from ledger_data.summaries s
            where s.tenant_id = r.tenant_id and s.audience_no = p_audience_no and s.community_no = g.community_no
                and k.sentences @> s.inputs
        )
    from (
        select community_no,
            array_agg(subject_id) filter (where is_inside) || array_agg(object_id) filter (where is_inside) as ids,
            array_agg(subject) filter (where is_inside) || array_agg(object) filter (where is_inside) as names,
            array_agg(document_ids::text) filter (where is_inside) as documents,
            jsonb_agg(jsonb_build_object('text', sentence || '.', 'claim_ids', claim_ids[:3]) order by place)
                filter (where place <= 10) as findings,
            jsonb_agg(jsonb_build_object('sentence', sentence, 'ids', claim_ids, 'nos', claim_nos)) as statements
        from ledger_data.community_statements(r, p_audience_no, p_community_nos)
        group by community_no
        having bool_or(is_inside)
    ) g,
        lateral (
            select count(*)::integer as size,
                array_to_string((array_agg(name order by degree desc, id collate "C"))[:3], ', ') as title
            from (select id, name, count(*) as degree from unnest(g.ids, g.names) m (id, name) group by 1, 2) members
        ) e,
        lateral (
            select jsonb_object_agg(id, s.sentence) as sentences, md5(array_agg(no order by no)::text) as basis
            from jsonb_to_recordset(g.statements) s (sentence text, ids text[], nos bigint[]), unnest(s.ids, s.nos) c (id, no)
        ) k
$$;

-- The facts that hold now about the members of these communities, or of all with a null. They come from the rules,
-- not from the stored facts, so nothing that is built on them waits for a worker.
create function ledger_data.community_facts(r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[])
returns table (
    community_no bigint, subject_id text, predicate text, object_id text, value jsonb, score float8, is_inside boolean,
    claim_ids text[], claim_nos bigint[], document_ids text[]
)
language plpgsql stable as $$
#variable_conflict use_column
declare
    v_community_nos bigint[] := coalesce(p_community_nos, array(
        select community_no from ledger_data.communities where tenant_id = r.tenant_id and audience_no = p_audience_no
    ));
    v_wanted int8multirange := ledger_data.number_set(v_community_nos);
    v_subjects text[] := ledger_data.same_entities(r, array(
        select distinct entity_id from ledger_data.community_members
        where tenant_id = r.tenant_id and audience_no = p_audience_no and community_no = any(v_community_nos)
    ));
    v_claim_nos bigint[] := array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_subjects)
    );
begin
    return query
    select m.community_no, v.subject_id, v.predicate, (v.fact).object_id, (v.fact).value, (v.fact).score,
        coalesce(m.community_no = any(v.objects_communities), false), (v.fact).claim_ids, v.claim_nos, v.document_ids
    from (
        select v.subject_id, v.predicate, v.fact, live.*, array(
            select community_no from ledger_data.community_members
            where tenant_id = r.tenant_id and audience_no = p_audience_no
                and entity_id = nullif((v.fact).object_id, v.subject_id)
        ) as objects_communities
        from ledger_data.judged_values(r, v_claim_nos) v,
            lateral (
                select array_agg((c.known).claim_no) as claim_nos, array_agg((c.known).document_id) as document_ids
                from unnest(v.claims) c where c.status = 'live'
            ) live
        where v.status = 'current'
        offset 0
    ) v,
        lateral (
            select community_no from ledger_data.community_members
            where tenant_id = r.tenant_id and audience_no = p_audience_no and entity_id = v.subject_id offset 0
        ) m
    where v_wanted @> m.community_no;
end
$$;

-- Those facts as sentences, with the names that the audience may see. Place 1 is a community's strongest: relations
-- among its members come first, then the higher score, then the better connected ends.
create function ledger_data.community_statements(r ledger_data.reading, p_audience_no bigint, p_community_nos bigint[])
returns table (
    community_no bigint, place bigint, sentence text, subject_id text, object_id text, subject text, object text,
    is_inside boolean, claim_ids text[], claim_nos bigint[], document_ids text[]
)
language sql stable as $$
    with facts as materialized (
        select * from ledger_data.community_facts(r, p_audience_no, p_community_nos)
    ), names as materialized (
        select jsonb_object_agg(id, left(coalesce((select name from ledger_data.entity_record(r, r.scopes, id)), id), 256)) as by_id
        from (select subject_id from facts union select object_id from facts where object_id is not null) e (id)
    ), degrees as materialized (
        select jsonb_object_agg(id, degree) as by_id from (
            select id, count(*) as degree
            from (select distinct subject_id, predicate, object_id from facts where object_id is not null) f,
                unnest(array[subject_id, object_id]) id
            group by id
        ) counted
    )
    select community_no,
        row_number() over (
            partition by community_no
            order by is_inside desc, round(score::numeric, 2) desc, degree desc, claim_ids[1] collate "C"
        ),
        concat_ws(' ', subject, lower(translate(predicate, '_', ' ')), coalesce(object, left(value #>> '{}', 400))),
        subject_id, object_id, subject, object, is_inside, claim_ids, claim_nos, document_ids
    from (
        select f.*, (select by_id from names) ->> subject_id as subject, (select by_id from names) ->> object_id as object,
            coalesce(((select by_id from degrees) -> subject_id)::integer, 0)
                + coalesce(((select by_id from degrees) -> object_id)::integer, 0) as degree
        from facts f
    ) named
$$;

-- Ends a run, and queues one job for each top community under which a chosen summary is missing or behind.
create function ledger_data.finish_communities(p_audience_no bigint, p_change_no bigint, p_now timestamptz) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_tops bigint[] := array(
        select distinct top_no from ledger_data.summaries_due(p_audience_no, null, null, p_now)
    );
begin
    delete from ledger_data.jobs
    where tenant_id = v_tenant and queue = 'summarise' and job_no in (
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and queue = 'summarise' and audience_no = p_audience_no
            and record_nos[1] <> all(v_tops) and ledger_data.job_state(row(j.*)) <> 'running'
        for update skip locked
    );
    with tops as materialized (
        select community_no, rank from ledger_data.communities
        where tenant_id = v_tenant and audience_no = p_audience_no and community_no = any(v_tops)
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, audience_no)
    select v_tenant, 'summarise', array[community_no], 1, p_audience_no from tops
    order by rank desc, community_no
    on conflict do nothing;
    -- Last, since the fact workers write this row too.
    update ledger_data.community_progress set seen_no = p_change_no
    where tenant_id = v_tenant and audience_no = p_audience_no;
end
$$;

-- The part of an erasure that concerns communities and summaries.
create function ledger_data.forget_communities(p_tenant text, p_document_id text, p_orphans text[]) returns void
language plpgsql as $$
declare
    v_no bigint := nextval('ledger_data.numbers');
begin
    delete from ledger_data.summaries
    where tenant_id = p_tenant and (p_document_id = any(document_ids) or entity_ids && p_orphans);
    delete from ledger_data.community_members
    where tenant_id = p_tenant and entity_id = any(p_orphans)
        and audience_no = any(array(select audience_no from ledger_data.audiences where tenant_id = p_tenant));
    update ledger_data.community_progress set change_no = v_no, generation = v_no where tenant_id = p_tenant;
end
$$;

create function ledger_data.last_position(p_tenant text) returns bigint
language sql stable as $$
    select coalesce(max(position), 0) from ledger_data.log where tenant_id = p_tenant
$$;

-- The caller's communities as they are now. A member counts while a fact still joins it to another.
create function ledger_data.live_communities()
returns table (tenant_id text, community_id bigint, level integer, parent_id bigint, size integer, rank integer, entity_ids text[])
language plpgsql stable security definer as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_audience_no bigint := ledger_data.own_audience();
begin
    return query
    select c.tenant_id, c.community_no, c.level, c.parent_no, cardinality(live.ids), live.documents, live.ids
    from (
        select f.community_no, array_agg(distinct id collate "C" order by id collate "C") collate "default" as ids,
            count(distinct document_id)::integer as documents
        from ledger_data.community_facts(r, v_audience_no, null) f,
            unnest(array[f.subject_id, f.object_id]) id, unnest(f.document_ids) document_id
        where f.is_inside
        group by 1
    ) live,
        lateral (
            select * from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no and c.community_no = live.community_no offset 0
        ) c;
end
$$;

-- The caller's summaries at one level, where a branch that ends sooner gives its leaf, or with a null at all levels.
create function ledger_data.live_summaries(p_level integer)
returns table (
    tenant_id text, community_id bigint, level integer, is_leaf boolean, rank integer, title text, text text,
    findings jsonb, is_extract boolean, model text, "position" bigint
)
language plpgsql stable security definer as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_audience_no bigint := ledger_data.own_audience();
    v_position bigint := ledger_data.last_position(r.tenant_id);
    v_community_nos bigint[] := array(
        select c.community_no from ledger_data.communities c
        where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no
            and (p_level is null or c.level = p_level or c.is_leaf and c.level < p_level)
    );
begin
    return query
    select c.tenant_id, c.community_no, c.level, c.is_leaf, d.rank, coalesce((d.written).title, d.title),
        coalesce((d.written).text, format('An extract of the strongest facts about %s entities.', d.size)),
        coalesce((d.written).findings, d.findings), (d.written).model is null, (d.written).model,
        coalesce((d.written).position, v_position)
    from (select * from ledger_data.community_digests(r, v_audience_no, v_community_nos) offset 0) d,
        lateral (
            select * from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = v_audience_no and c.community_no = d.community_no offset 0
        ) c;
end
$$;

-- All that the fact workers do for communities. Changes that an audience cannot see leave it alone.
create function ledger_data.note_changed_facts(a ledger_data.audiences, p_claim_nos bigint[], p_gone ledger_data.facts[])
returns void
language plpgsql as $$
begin
    if p_gone is not null or exists (
        select from ledger_data.facts
        where tenant_id = a.tenant_id and audience_no = a.audience_no and fact_no = any(p_claim_nos)
    ) then
        insert into ledger_data.community_progress values (a.tenant_id, a.audience_no)
        on conflict (tenant_id, audience_no) do update set change_no = excluded.change_no;
    end if;
end
$$;

-- The number of the caller's audience. Null while the tenant has none at all.
create function ledger_data.own_audience() returns bigint
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_audience_no bigint := (
        select min(audience_no) from ledger_data.audiences where tenant_id = v_tenant and scopes = v_scopes
    );
begin
    if v_audience_no is null and exists (select from ledger_data.audiences where tenant_id = v_tenant) then
        raise sqlstate 'LG002' using message = format(
            'Tenant %s has no audience for the scopes %s. '
            'Run `ledger work` if they are new, or declare one with `ledger add-audience`.',
            v_tenant, array_to_string(v_scopes, ', ')
        );
    end if;
    return v_audience_no;
end
$$;

-- Replaces these communities' vertices, and the edges that leave them and these entities.
create function ledger_data.project_communities(a ledger_data.audiences, p_community_nos bigint[], p_entity_ids text[])
returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    v_community integer;
    v_stored ledger_data.communities[] := array(
        select row(c.*)::ledger_data.communities from ledger_data.communities c
        where tenant_id = a.tenant_id and audience_no = a.audience_no and community_no = any(p_community_nos)
    );
    v_entities jsonb := (
        select jsonb_object_agg(id, vertex_no) from ledger_data.vertices
        where tenant_id = a.tenant_id and audience_no = a.audience_no and label = 'Entity' and id = any(p_entity_ids)
    );
begin
    perform set_config('search_path', format('pg_catalog, %I, ag_catalog, pg_temp', a.graph_name), true);
    v_community := _label_id(a.graph_name, 'Community');
    delete from "Community" where id = any(array(select _graphid(v_community, n) from unnest(p_community_nos) n));
    delete from "IN_COMMUNITY" where start_id = any(array(select _graphid(v_community, n) from unnest(p_community_nos) n));
    with stored as materialized (
        select _graphid(v_community, community_no) as vertex, * from unnest(v_stored)
    ), vertices as (
        insert into "Community"
        select vertex, agtype_in(json_build_object('id', community_no, 'level', level, 'size', size, 'rank', rank)::text::cstring)
        from stored
    )
    insert into "IN_COMMUNITY" (start_id, end_id)
    select vertex, _graphid(v_community, parent_no) from stored where parent_no is not null;
    perform ledger_data.project_members(a, v_entities);
end
$$;

-- Gives each of these entities an edge to its smallest community, for as long as it has a vertex.
create function ledger_data.project_members(a ledger_data.audiences, p_entities jsonb) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_community integer := _label_id(a.graph_name, 'Community');
    v_leaves jsonb := (
        select coalesce(jsonb_object_agg(m.entity_id, m.community_no), '{}') from ledger_data.community_members m
        where m.tenant_id = a.tenant_id and m.audience_no = a.audience_no
            and m.entity_id = any(array(select jsonb_object_keys(p_entities))) and (
                select is_leaf from ledger_data.communities
                where tenant_id = a.tenant_id and audience_no = a.audience_no and community_no = m.community_no
            )
    );
begin
    with wanted as materialized (
        select vertex, (
            select _graphid(v_community, (v_leaves -> key)::bigint)
            where v_leaves ? key and exists (select from "Entity" where id = vertex offset 0)
        ) as community, (
            -- A predicate may share this label.
            select end_id from (select end_id from "IN_COMMUNITY" where start_id = vertex offset 0) edges
            where end_id > _graphid(v_community, 1) and end_id < _graphid(v_community + 1, 1)
        ) as stored
        from jsonb_each(p_entities), lateral (select _graphid(v_entity, value::bigint) as vertex) v
    ), unwanted as (
        delete from "IN_COMMUNITY"
        where start_id = any(array(select vertex from wanted where stored is not null and community is distinct from stored))
            and (end_id > _graphid(v_community, 1) and end_id < _graphid(v_community + 1, 1)) is true  -- off its index
    )
    insert into "IN_COMMUNITY" (start_id, end_id)
    select vertex, community from wanted where community is not null and community is distinct from stored;
end
$$;

-- Queues the audiences whose facts have changed. A load is left to finish first: half a graph divides badly.
create function ledger_data.schedule_communities(p_only_tenant text) returns void
language plpgsql security definer as $$
begin
    with due as materialized (
        select p.tenant_id, p.audience_no from ledger_data.community_progress p
        where p.change_no <> p.seen_no and (p_only_tenant is null or p.tenant_id = p_only_tenant)
            and not exists (
                select from ledger_data.jobs
                where tenant_id = p.tenant_id and queue = 'communities' and audience_no = p.audience_no
            )
            and not exists (
                select from ledger_data.jobs j
                where tenant_id = p.tenant_id and queue in ('validate', 'promote', 'project')
                    and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
            )
            -- Only those that run: with no model, the others may wait for ever.
            and not exists (
                select from ledger_data.jobs j
                where tenant_id = p.tenant_id and queue in ('kg-extract-relationships', 'check')
                    and ledger_data.job_state(row(j.*)) = 'running'
            )
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, audience_no)
    select tenant_id, 'communities', array[audience_no], 1, audience_no from due
    order by tenant_id, audience_no
    on conflict do nothing;
end
$$;

-- Writes the communities that changed, of which new ones have negative numbers, and removes those that are gone.
-- False, with nothing written, if an erasure, a rebuild or another run came in between.
create function ledger_data.store_communities(
    p_audience_no bigint, p_generation bigint, p_changed jsonb, p_gone bigint[]
) returns boolean
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_numbers jsonb := (
        select jsonb_object_agg(community_no, case when community_no < 0 then nextval('ledger_data.numbers') else community_no end)
        from jsonb_to_recordset(p_changed) c (community_no bigint)
    );
    v_touched bigint[] := p_gone || array(select value::bigint from jsonb_each(v_numbers));
    v_generation bigint := nextval('ledger_data.numbers');
    v_entity_ids text[];
    a ledger_data.audiences;
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'graph']) name;
    update ledger_data.community_progress set generation = v_generation
    where tenant_id = v_tenant and audience_no = p_audience_no and generation = p_generation;
    if not found then
        return false;
    end if;
    with gone as (
        delete from ledger_data.community_members
        where tenant_id = v_tenant and audience_no = p_audience_no and community_no = any(v_touched)
        returning entity_id
    )
    select array_agg(entity_id) into v_entity_ids from gone;
    delete from ledger_data.communities
    where tenant_id = v_tenant and audience_no = p_audience_no and community_no = any(p_gone);

    insert into ledger_data.communities
    select v_tenant, p_audience_no, (v_numbers -> community_no::text)::bigint,
        coalesce((v_numbers -> parent_no::text)::bigint, parent_no), level, is_leaf, cardinality(entity_ids), rank, shape
    from jsonb_to_recordset(p_changed)
        c (community_no bigint, parent_no bigint, level integer, is_leaf boolean, rank integer, shape text, entity_ids text[])
    on conflict (tenant_id, audience_no, community_no) do update set (parent_no, level, is_leaf, size, rank, shape)
        = (excluded.parent_no, excluded.level, excluded.is_leaf, excluded.size, excluded.rank, excluded.shape);
    with added as (
        insert into ledger_data.community_members
        select v_tenant, p_audience_no, (v_numbers -> community_no::text)::bigint, unnest(entity_ids)
        from jsonb_to_recordset(p_changed) c (community_no bigint, entity_ids text[])
        returning entity_id
    )
    select v_entity_ids || array_agg(entity_id) into v_entity_ids from added;

    select * into a from ledger_data.audiences where tenant_id = v_tenant and audience_no = p_audience_no;
    if ledger_data.graph_state(a.graph_name) = 'ready' then
        perform ledger_data.project_communities(a, v_touched, v_entity_ids);
    end if;
    return true;
end
$$;

-- False, with nothing written, if the community or any of the inputs went while the model was writing.
create function ledger_data.store_summary(p_audience_no bigint, p_community_no bigint, p_summary jsonb, p_now timestamptz)
returns boolean
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    s ledger_data.summaries := jsonb_populate_record(null::ledger_data.summaries, p_summary);
    r ledger_data.reading;
begin
    -- An erasure holds this lock, and the fact workers do not need it.
    perform ledger_data.take_lock(v_tenant, 'embed');
    r := ledger_data.audience_reading(p_audience_no, p_now);
    if not exists (
        select from ledger_data.community_digests(r, p_audience_no, array[p_community_no]) d where d.sentences @> s.inputs
    ) then
        return false;
    end if;
    s.tenant_id := v_tenant;
    s.audience_no := p_audience_no;
    s.community_no := p_community_no;
    delete from ledger_data.summaries
    where tenant_id = v_tenant and audience_no = p_audience_no and community_no = p_community_no;
    insert into ledger_data.summaries select s.*;
    return true;
end
$$;

-- What a run starts from, in one snapshot. No row if the audience is gone.
create function ledger_data.stored_communities(p_audience_no bigint)
returns table (change_no bigint, generation bigint, communities json, relations json)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    with members as materialized (
        select jsonb_object_agg(community_no, entity_ids) as by_community from (
            select community_no, array_agg(entity_id) as entity_ids from ledger_data.community_members
            where tenant_id = v_tenant and audience_no = p_audience_no group by 1
        ) m
    )
    select p.change_no, p.generation,
        (
            select coalesce(json_agg(c order by c.community_no), '[]') from (
                select c.community_no, c.parent_no, c.level, c.is_leaf, c.rank, c.shape,
                    coalesce((select by_community from members) -> c.community_no::text, '[]') as entity_ids
                from ledger_data.communities c where c.tenant_id = v_tenant and c.audience_no = p_audience_no
            ) c
        ),
        (
            select coalesce(json_agg(json_build_array(f.fact_no, f.subject_id, f.object_id, array(
                select (select document_id from ledger_data.claims where tenant_id = v_tenant and claim_id = id)
                from unnest(f.claim_ids) id
            ))), '[]')
            from ledger_data.facts f
            where f.tenant_id = v_tenant and f.audience_no = p_audience_no and f.object_id <> f.subject_id
        )
    from ledger_data.community_progress p where p.tenant_id = v_tenant and p.audience_no = p_audience_no;
end
$$;

-- The communities at these levels, or else at the chosen ones, whose summary is missing or behind. Deepest first.
-- A null audience is the caller's own, and a null p_top_no means under any top community.
create function ledger_data.summaries_due(p_audience_no bigint, p_top_no bigint, p_levels integer[], p_now timestamptz)
returns table (audience_no bigint, top_no bigint, community_no bigint)
language plpgsql stable security definer as $$
#variable_conflict use_column
declare
    v_audience_no bigint := coalesce(p_audience_no, ledger_data.own_audience());
    r ledger_data.reading := ledger_data.audience_reading(v_audience_no, p_now);
    v_levels integer[] := coalesce(p_levels, ledger_data.chosen_levels(r));
    v_places jsonb;
begin
    if v_levels = '{}' then
        return;
    end if;
    with recursive tree as (
        select community_no as top_no, community_no, level, is_leaf from (
            select * from ledger_data.communities where p_top_no is null
            union all
            select * from ledger_data.communities where community_no = p_top_no
        ) tops
        where tenant_id = r.tenant_id and audience_no = v_audience_no and parent_no is null
        union all
        select t.top_no, c.community_no, c.level, c.is_leaf from tree t, lateral (
            select * from ledger_data.communities
            where tenant_id = r.tenant_id and audience_no = v_audience_no and parent_no = t.community_no offset 0
        ) c
    )
    select jsonb_object_agg(community_no, array[top_no, level]) into v_places from tree
    where level = any(v_levels) or is_leaf and level < any(v_levels);

    return query
    select v_audience_no, (v_places -> d.community_no::text -> 0)::bigint, d.community_no
    from ledger_data.community_digests(r, v_audience_no, array(select jsonb_object_keys(v_places)::bigint)) d
    where (d.written).basis is distinct from d.basis
    order by (v_places -> d.community_no::text -> 1)::integer desc, d.rank desc, d.community_no;
end
$$;

-- What one community's summary is made from, and that summary if it is up to date. No row if the community is gone.
create function ledger_data.summary_material(p_audience_no bigint, p_community_no bigint, p_now timestamptz)
returns table (basis text, "position" bigint, is_chosen boolean, children bigint[], written jsonb, statements jsonb)
language plpgsql stable security definer as $$
declare
    r ledger_data.reading := ledger_data.audience_reading(p_audience_no, p_now);
begin
    return query
    select d.basis, ledger_data.last_position(r.tenant_id), ledger_data.chosen_levels(r) <> '{}',
        array(
            select c.community_no from ledger_data.communities c
            where c.tenant_id = r.tenant_id and c.audience_no = p_audience_no and c.parent_no = p_community_no
            order by c.rank desc, c.size desc, c.community_no
        ),
        case when (d.written).basis = d.basis then to_jsonb(d.written) end,
        (
            select jsonb_agg(jsonb_build_object(
                'sentence', s.sentence, 'claim_ids', s.claim_ids[:3],
                'document_ids', s.document_ids || named.document_ids, 'entity_ids', named.entity_ids
            ) order by s.place)
            from ledger_data.community_statements(r, p_audience_no, array[p_community_no]) s,
                -- A name can come from a document that none of the claims cites, and so can the id of a merged entity.
                lateral (
                    select array_remove(array_agg(e.entity_id), null) as entity_ids,
                        array_remove(array_agg(case when e.entity_id is not null then e.document_id else coalesce(
                            (select document_id from ledger_data.claims where tenant_id = r.tenant_id and subject_id = id limit 1),
                            (select document_id from ledger_data.claims where tenant_id = r.tenant_id and object_id = id limit 1)
                        ) end), null) as document_ids
                    from unnest(array[s.subject_id, s.object_id]) id
                    left join ledger_data.entity_record(r, r.scopes, id) e on true
                    where id is not null
                ) named
        )
    from ledger_data.community_digests(r, p_audience_no, array[p_community_no]) d;
end
$$;

-- Gives these claims their rulings, and frees those whose ruling has been lifted. Returns those that changed.
create function ledger_data.apply_rulings(e ledger_data.entry, p_decided_by text, p_claim_nos bigint[])
returns bigint[]
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.whole_reading(e.tenant_id);
    v_verdicts jsonb := '{}';
    v_proposals ledger_data.proposal[];
begin
    if exists (select from ledger_data.reviews where tenant_id = e.tenant_id) then
        v_verdicts := ledger_data.verdicts(r, ledger_data.fellow_claims(r, p_claim_nos, p_same_value => true));
    elsif not exists (select from ledger_data.withdrawals where tenant_id = e.tenant_id) then
        -- Only the vocabulary and the checks of quotes are left to rule, and most new claims concern neither.
        p_claim_nos := array(
            select c.record_no from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
            where c.tenant_id = e.tenant_id and c.record_no = any(p_claim_nos) and (
                c.grounding is not null or p.predicate is null and not r.is_open
                or p.subject_types is not null or p.object_types is not null
                or exists (
                    select from ledger_data.decisions
                    where tenant_id = e.tenant_id and claim_no = c.record_no and state = 'rejected' offset 0
                )
            )
        );
    end if;
    if p_claim_nos = '{}' then
        return '{}';
    end if;
    select array(
        select (
            k.claim_no, coalesce(ruling, 'candidate'),
            coalesce(reason, case
                when k.state = 'retracted' then 'reinstated'
                when k.reviewed then 'the review was of another statement'
                else 'fits the vocabulary'
            end),
            g.reviewed
        )::ledger_data.proposal
        from ledger_data.known_claims(r, p_claim_nos) k, ledger_data.ruling(r, v_verdicts, k) g
        where case
            when reason is null then k.state in ('rejected', 'retracted') or k.reviewed
            when ruling = 'accepted' then not (k.stands and k.reviewed)
            else true
        end
        order by k.claim_no
    ) into v_proposals;
    return ledger_data.record_decisions(e, r, p_decided_by, v_proposals);
end
$$;

-- Why a claim does not fit the vocabulary, or null. An entity of unknown type fits: only evidence rejects.
-- Types are read with the claim's own scopes, so that a hidden record cannot reject it.
create function ledger_data.misfit(
    r ledger_data.reading, p_subject_id text, p_predicate text, p_object_id text, p_scopes text[]
) returns table (reason text, needs_review boolean)
language sql stable as $$
    select
        case
            when p.predicate is null and not r.is_open then format('%s is not in the vocabulary', p_predicate)
            when p.object_types is not null and p_object_id is null
                then format('%s takes an entity of type %s, not a value', p_predicate, allowed.objects)
            when p.subject_types is not null and (
                select type <> all(p.subject_types) from ledger_data.entity_record(r, p_scopes, p_subject_id)
            ) then format('the subject of %s must be of type %s', p_predicate, allowed.subjects)
            when p.object_types is not null and (
                select type <> all(p.object_types) from ledger_data.entity_record(r, p_scopes, p_object_id)
            ) then format('the object of %s must be of type %s', p_predicate, allowed.objects)
        end,
        coalesce(p.needs_review, false)
    from (select) one
    left join ledger_data.predicate_rules(r, p_predicate) p on true,
        lateral (
            select array_to_string(p.subject_types, ' or ') as subjects,
                array_to_string(p.object_types, ' or ') as objects
        ) allowed
$$;

-- What support makes of these claims, which must be whole values: each that should be accepted and is not, or is
-- accepted and should not be. Rulings are read afresh, since a claim may not have been through validation yet.
create function ledger_data.promotions(r ledger_data.reading, p_claim_nos bigint[], p_verdicts jsonb)
returns ledger_data.proposal[]
language plpgsql stable as $$
begin
    return array(
        select (
            c.claim_no, case when v.is_enough then 'accepted' else 'candidate' end,
            case when v.needs_review then 'the predicate needs review' else format(
                'support %s %s %s', v.support, case when v.is_enough then 'reaches' else 'is below' end, v.accept_at
            ) end,
            false
        )::ledger_data.proposal
        from (
            select *, support >= accept_at and not needs_review as is_enough from (
                select ledger_data.support(array_agg(k.source_id), array_agg(k.strength)) as support,
                    min(k.accept_at) as accept_at, bool_or(g.needs_review) as needs_review,
                    array_agg(k.claim_no) filter (where g.ruling is null) as claim_nos,
                    array_agg(k.stands) filter (where g.ruling is null) as standing
                from ledger_data.known_claims(r, p_claim_nos) k, ledger_data.ruling(r, p_verdicts, k) g
                where g.ruling is null or g.ruling = 'accepted'
                group by k.value_key, k.subject_id, k.predicate, k.valid_from, k.valid_to, k.scopes
                offset 0
            ) supported
        ) v, lateral (select unnest(v.claim_nos) as claim_no, unnest(v.standing) as stands) c
        where c.stands <> v.is_enough
        order by c.claim_no
    );
end
$$;

-- The one writer of decisions. It records the proposals that change something, and returns their claims' numbers.
-- An acceptance is recorded as `outdated` if a later publication dropped the quote. Needs the `decide` lock.
create function ledger_data.record_decisions(
    e ledger_data.entry, r ledger_data.reading, p_decided_by text, p_proposals ledger_data.proposal[]
) returns bigint[]
language plpgsql as $$
declare
    v_changed bigint[];
    v_republished jsonb := (
        select jsonb_object_agg(document_id, true)
        from (
            select distinct document_id from ledger_data.claims
            where tenant_id = e.tenant_id and record_no = any(array(select claim_no from unnest(p_proposals)))
        ) d
        where exists (select from ledger_data.publications where tenant_id = e.tenant_id and document_id = d.document_id offset 1)
    );
begin
    with written as (
        insert into ledger_data.decisions
        with changed as materialized (
            select c.scopes, c.record_no, c.claim_id, new.state,
                coalesce(p.reason, case new.state
                    when 'outdated' then 'a later publication dropped the quote'
                    else 'a later publication holds the quote'
                end) as reason,
                p.reviewed, s.renewed_at, s.stated_renewed_at, s.outdated_at
            from unnest(p_proposals) p
            cross join lateral (
                select t.scopes, t.record_no, t.claim_id,
                    case when p.state = 'accepted' and v_republished ? t.document_id then row(t.*)::ledger_data.claims end as claim
                from ledger_data.claims t where t.tenant_id = e.tenant_id and t.record_no = p.claim_no offset 0
            ) c
            left join lateral (select * from ledger_data.sighting(c.claim) where (c.claim).record_no > 0 offset 0) s on true
            left join ledger_data.latest_decision(e.tenant_id, p.claim_no, null) old on true
            cross join lateral (select case when s.outdated_at is null then p.state else 'outdated' end as state) new
            where (new.state, p.reviewed, s.renewed_at, s.stated_renewed_at, s.outdated_at) is distinct from
                (coalesce(old.state, 'candidate'), coalesce(old.reviewed, false), old.renewed_at, old.stated_renewed_at,
                    old.outdated_at)
                or new.state in ('rejected', 'candidate') and p.reason is distinct from old.reason
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, state, reason,
            p_decided_by, reviewed, r.vocabulary_version, renewed_at, stated_renewed_at, outdated_at
        from changed
        returning claim_no
    )
    select coalesce(array_agg(claim_no), '{}') into v_changed from written;
    return v_changed;
end
$$;

-- After new publications: renews the claims whose quotes they hold, and outdates the others.
create function ledger_data.renew(p_tenant text, p_actor text, p_publication_nos bigint[]) returns void
language plpgsql as $$
declare
    e ledger_data.entry := ledger_data.open_entry(p_tenant, p_actor);
    v_proposals ledger_data.proposal[] := array(
        select (c.record_no, 'accepted', null, d.reviewed)::ledger_data.proposal
        from ledger_data.publications p
        join ledger_data.claims c on c.tenant_id = p.tenant_id and c.document_id = p.document_id
        cross join ledger_data.latest_decision(p_tenant, c.record_no, null) d
        where p.tenant_id = p_tenant and p.record_no = any(p_publication_nos)
            and case d.state
                when 'accepted' then true
                -- Looking back through every publication is only worth it if this one could change the answer.
                when 'outdated' then p.published_at < d.outdated_at or ledger_data.holds_quote(p.revision_no, row(c.*))
            end
    );
begin
    perform ledger_data.record_decisions(e, ledger_data.whole_reading(p_tenant), 'publication', v_proposals);
    perform ledger_data.enqueue(p_tenant, 'project', array(select claim_no from unnest(v_proposals)));
    perform ledger_data.enqueue_names(p_tenant, p_publication_nos);
end
$$;

create function ledger_data.review(p_claim_ids text[], p_verdict text, p_reason text, p_actor text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
    v_claim_id text;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_claim_nos := ledger_data.require_targets(v_tenant, 'claim', p_claim_ids);
    select d.claim_id into v_claim_id
    from unnest(v_claim_nos) n, ledger_data.latest_decision(v_tenant, n, null) d
    where d.state = 'retracted';
    if found then
        raise sqlstate 'LG001' using
            message = format('Claim %s is retracted. Reinstate it before reviewing it.', v_claim_id);
    end if;
    select claim_id into v_claim_id from ledger_data.claims
    where tenant_id = v_tenant and record_no = any(v_claim_nos) and grounding = 'not found';
    if found then
        raise sqlstate 'LG001' using message = format(
            'The quote of claim %s is not in its document. If it is true, append it with a quote that is.', v_claim_id
        );
    end if;

    e := ledger_data.open_entry(v_tenant, p_actor);
    with reviewed as materialized (
        select scopes, record_no, claim_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_claim_nos)
    )
    insert into ledger_data.reviews
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, p_verdict, p_reason from reviewed;

    -- A review also reaches the re-extractions of its statement.
    r := ledger_data.whole_reading(v_tenant);
    v_claim_nos := array(
        select key::bigint from jsonb_each(ledger_data.verdicts(r, ledger_data.fellow_claims(r, v_claim_nos)))
        where (value -> 2)::bigint in (select unnest(v_claim_nos))
    );
    perform ledger_data.enqueue(v_tenant, 'promote', ledger_data.apply_rulings(e, 'review', v_claim_nos));
end
$$;

-- The state that is forced on a claim, whatever its support, or null where support decides. The first of these
-- wins: a withdrawal, a quote that was not found, a reviewer (p_verdicts, from `verdicts`), the vocabulary, and for
-- an extracted claim the check of its quote. A candidate with no reason is waiting for that check.
create function ledger_data.ruling(r ledger_data.reading, p_verdicts jsonb, k ledger_data.known_claim)
returns table (ruling text, reason text, reviewed boolean, needs_review boolean)
language sql stable as $$
    select
        case
            when withdrawn is not null then 'retracted'
            when k.grounding = 'not found' then 'rejected'
            when verdict is not null then verdict ->> 0
            when misfit is not null then 'rejected'
            when k.grounding = 'found' and (checked).is_supported is not true then 'candidate'
        end,
        coalesce(
            withdrawn,
            case when k.grounding = 'not found' then (
                select format('the quote %s is not in the chunk', to_json(offered_quote)) from ledger_data.claims
                where tenant_id = r.tenant_id and record_no = k.claim_no
            ) end,
            verdict ->> 1,
            misfit,
            case when not (checked).is_supported then 'the quote does not support it, says ' || (checked).checker end
        ),
        withdrawn is null and k.grounding is distinct from 'not found' and verdict is not null,
        needs_review
    from (
        select m.reason as misfit, m.needs_review, p_verdicts -> k.claim_no::text as verdict,
            case when exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id) then (
                select case w.kind when 'claim' then '' else format('%s %s: ', w.kind, w.target) end || w.reason
                from (values
                    ('claim', k.claim_id), ('document', k.document_id), ('source', k.source_id),
                    ('extractor', k.extractor_version)
                ) t (kind, target), ledger_data.withdrawal(r.tenant_id, t.kind, t.target) w
                limit 1
            ) end as withdrawn,
            case when k.grounding = 'found' then (
                select row(s.*)::ledger_data.support_checks from ledger_data.support_checks s
                where tenant_id = r.tenant_id and claim_no = k.claim_no
            ) end as checked
        from ledger_data.misfit(r, k.subject_id, k.predicate, k.object_id, k.scopes) m
        offset 0
    ) found
$$;

-- What the publications after a claim's own did to its quote. No row while the document has only one.
create function ledger_data.sighting(c ledger_data.claims)
returns table (renewed_at timestamptz, stated_renewed_at timestamptz, outdated_at timestamptz)
language plpgsql stable as $$
declare
    v_first bigint := (
        select record_no from ledger_data.publications
        where tenant_id = c.tenant_id and revision_no = c.revision_no order by published_at, record_no limit 1
    );
    v_is_held boolean := false;
    p record;
begin
    for p in
        select * from ledger_data.publications
        where tenant_id = c.tenant_id and document_id = c.document_id order by published_at desc, record_no desc
    loop
        exit when p.record_no = v_first;
        continue when v_is_held and not p.is_stated;
        if ledger_data.holds_quote(p.revision_no, c) then
            v_is_held := true;
            renewed_at := coalesce(renewed_at, p.published_at);
            stated_renewed_at := case when p.is_stated then p.published_at end;
            exit when p.is_stated;
        elsif not v_is_held then
            outdated_at := p.published_at;
        end if;
    end loop;
    return next;
end
$$;

-- The reviewers' verdicts that bind these claims, which must be whole values, as a map from claim number to
-- [verdict, reason, number of the reviewed claim]. A claim with no review of its own takes the latest on its
-- statement (the same FactVersion from the same document), if it was appended after the first.
create function ledger_data.verdicts(r ledger_data.reading, p_claim_nos bigint[]) returns jsonb
language plpgsql stable as $$
begin
    if not exists (select from ledger_data.reviews where tenant_id = r.tenant_id and claim_no = any(p_claim_nos)) then
        return '{}';
    end if;
    return (
        select jsonb_object_agg(claim_no, verdict) from (
            select k.claim_no, case
                when v.verdict is not null then jsonb_build_array(v.verdict, v.reason, k.claim_no)
                when k.entry_no > min(v.first_entry_no) over statement then first_value(
                    jsonb_build_array(v.verdict, 'as reviewed on ' || k.claim_id, k.claim_no)
                ) over statement
            end as verdict
            from ledger_data.known_claims(r, p_claim_nos) k
            left join lateral (
                select verdict, reason, record_no, min(entry_no) over () as first_entry_no from ledger_data.reviews
                where tenant_id = r.tenant_id and claim_no = k.claim_no
                order by entry_no desc, record_no desc
                limit 1
            ) v on true
            window statement as (
                partition by k.value_key, k.subject_id, k.predicate, k.valid_from, k.valid_to, k.scopes, k.document_id
                order by v.record_no desc nulls last
                rows between unbounded preceding and unbounded following
            )
        ) bound
        where verdict is not null
    );
end
$$;

-- `ledger distribute` makes this true.
create function ledger_data.is_distributed() returns boolean
language sql immutable as $$
    select false
$$;

-- Is this a worker node of a Citus cluster? Numbers and ledger time come from the coordinator alone.
create function ledger_data.is_on_node() returns boolean
language plpgsql stable as $$
begin
    if not ledger_data.is_distributed() then
        return false;
    end if;
    return not citus_is_coordinator();
end
$$;

-- For the views and policies of a distributed ledger. There these are declared immutable, so that the planner takes
-- the caller for a constant and Citus can route by it. Such a plan must never be used again.
create function ledger_data.planned_tenant() returns text
language plpgsql stable as $$
begin
    perform ledger_data.forget_plans();
    if ledger_data.is_distributed() then
        -- The caller's own casts and dates go to the node with the view.
        perform ledger_data.tell_nodes('{timezone}');
    end if;
    return ledger.tenant();
end
$$;

-- {*} stands for all, which would take a query to list.
create function ledger_data.planned_scopes() returns text[]
language plpgsql stable as $$
begin
    perform ledger_data.forget_plans();
    if ledger_data.names_its_caller(ledger_data.acting_role()) and current_setting('ledger.scopes', true) = '*' then
        return '{*}';
    end if;
    return ledger.scopes();
end
$$;

create function ledger_data.forget_plans() returns void
language plpgsql as $$
begin
    discard plans;
end
$$;

-- Gives the nodes these settings, once in each statement, since Citus forgets them at the end of a savepoint.
-- It passes on only SET LOCAL, and outside a transaction block only in a DO.
create function ledger_data.tell_nodes(p_names text[]) returns void
language plpgsql as $$
declare
    v_earlier text := current_setting('citus.propagate_set_commands');
    v_name text;
    v_mark text;
begin
    if starts_with(current_setting('application_name'), 'citus_internal') then
        return;
    end if;
    foreach v_name in array p_names loop
        v_mark := concat_ws(' ', extract(epoch from statement_timestamp()), current_setting(v_name, true));
        continue when v_mark = current_setting('ledger.told.' || v_name, true);
        perform set_config('ledger.told.' || v_name, v_mark, true), set_config('citus.propagate_set_commands', 'local', true);
        execute format('do %L', format(
            'begin execute %L; end', format('set local %s = %L', v_name, coalesce(current_setting(v_name, true), ''))
        ));
        perform set_config('citus.propagate_set_commands', v_earlier, true);
        -- Only for its effect: from here on, even a lone SELECT runs in a transaction on its node, which SET LOCAL needs.
        perform create_intermediate_result('ledger_told', 'select 1');
    end loop;
end
$$;

-- Is any of these mentions not withdrawn? It stops at the first, however many there are.
create function ledger_data.any_stands(p_tenant text, p_document_ids text[], p_extractor_versions text[]) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from unnest(p_document_ids, p_extractor_versions) m (document_id, version)
        where m.document_id is null or not exists (select from ledger_data.origin_withdrawal(p_tenant, m.document_id, m.version))
    );
end
$$;

create function ledger_data.citable(e ledger_data.entities) returns jsonb
language sql stable as $$
    select jsonb_build_object(
        'record_no', e.record_no, 'entity_id', e.entity_id, 'name', e.name, 'scopes', e.scopes, 'text', e.description,
        'is_extracted', e.extractor_version is not null, 'document_id', e.document_id,
        'revision', (select revision from ledger_data.revisions where tenant_id = e.tenant_id and record_no = e.revision_no),
        'span_start', e.span_start, 'span_end', e.span_end
    )
$$;

create function ledger_data.close_proposal(p_proposal_no bigint, p_for_review boolean) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    if p_for_review then
        update ledger_data.merge_proposals set state = 'review' where tenant_id = v_tenant and proposal_no = p_proposal_no;
    else
        delete from ledger_data.merge_proposals where tenant_id = v_tenant and proposal_no = p_proposal_no;
    end if;
end
$$;

-- All that resolution goes by, for the entities that these ids belong to. Withdrawn names are left out, and so are
-- identifiers that the vocabulary does not declare.
create function ledger_data.clusters(p_entity_ids text[])
returns table (
    root text, members text[], is_supplied boolean, first_no bigint, names jsonb, apart text[], verdicts jsonb
)
language plpgsql stable security definer as $$
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), null);
    v_types jsonb := (
        select definition -> 'entity_types' from ledger_data.vocabularies
        where tenant_id = r.tenant_id and record_no = r.vocabulary_no
    );
begin
    return query
    select roots.id, m.ids,
        -- An id that only claims use is the user's too.
        named.is_supplied or named.ids < cardinality(m.ids), named.first_no, coalesce(named.names, '[]'),
        array(select * from ledger_data.kept_from(r.tenant_id, m.ids)),
        (select coalesce(jsonb_agg(jsonb_build_array(mine, theirs, verdict)), '[]') from unnest(m.ids) mine, lateral (
            select other_id, verdict from ledger_data.merge_verdicts where tenant_id = r.tenant_id and entity_id = mine
            union all
            select entity_id, verdict from ledger_data.merge_verdicts where tenant_id = r.tenant_id and other_id = mine
            offset 0
        ) v (theirs, verdict))
    from (select distinct c.id from unnest(p_entity_ids) given, ledger_data.canonical(r, given) c) roots,
        lateral (select array(select id from ledger_data.members(r, roots.id)) as ids offset 0) m,
        lateral (
            select bool_or(n.is_supplied) as is_supplied, count(distinct n.entity_id) as ids, min(n.first_no) as first_no,
                jsonb_agg(jsonb_build_object(
                    'entity_id', n.entity_id, 'name', n.name, 'type', n.type, 'scopes', n.scopes, 'identifiers', (
                        select jsonb_object_agg(key, value) from jsonb_each(n.identifiers)
                        where v_types -> n.type -> 'identifiers' ? key
                    )
                ) order by n.first_no) filter (where ledger_data.any_stands(r.tenant_id, n.documents, n.versions)) as names
            from (
                select entity_id, name, type, scopes, identifiers, bool_or(extractor_version is null) as is_supplied,
                    min(record_no) as first_no, array_agg(document_id) as documents, array_agg(extractor_version) as versions
                from ledger_data.entities e
                where tenant_id = r.tenant_id and entity_id = any(m.ids)
                    -- A user corrects a name or an identifier by supplying the entity again.
                    and (extractor_version is not null or not ledger_data.is_replaced(row(e.*)))
                group by 1, 2, 3, 4, 5
            ) n
        ) named;
end
$$;

-- Needs the `embed` lock.
create function ledger_data.drop_entity_views(p_tenant text) returns void
language plpgsql as $$
begin
    delete from ledger_data.entity_names where tenant_id = p_tenant;
    delete from ledger_data.name_keys where tenant_id = p_tenant;
    delete from ledger_data.name_vectors where tenant_id = p_tenant;
    delete from ledger_data.merge_proposals where tenant_id = p_tenant;
    delete from ledger_data.entity_descriptions where tenant_id = p_tenant;
    delete from ledger_data.undescribed where tenant_id = p_tenant;
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and split_part(queue, ':', 1) in ('names', 'embed_names', 'resolve', 'judge', 'describe')
        for update skip locked
    );
end
$$;

-- Queues the names that are there already for a new model.
create function ledger_data.enqueue_name_vectors(p_tenant text, p_model text) returns void
language plpgsql as $$
declare
    v_name_nos bigint[];
begin
    -- A name that is being stored now does not see the model yet.
    perform ledger_data.take_lock(p_tenant, 'embed');
    v_name_nos := array(
        select name_no from ledger_data.entity_names where tenant_id = p_tenant order by 1
    );
    perform ledger_data.enqueue(p_tenant, 'embed_names:' || p_model, v_name_nos, p_size => 256);
end
$$;

-- Tells the `names` worker of entity records, or of merges, withdrawals, publications or a vocabulary.
create function ledger_data.enqueue_names(p_tenant text, p_record_nos bigint[]) returns void
language plpgsql as $$
begin
    if exists (select from ledger_data.entities where tenant_id = p_tenant) then
        perform ledger_data.enqueue(p_tenant, 'names', p_record_nos);
    end if;
end
$$;

create function ledger_data.enqueue_resolution(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    v_name_nos bigint[] := array(
        select name_no from ledger_data.entity_names
        where tenant_id = p_tenant and entity_id = any(p_entity_ids) and (is_extracted or identifier_keys <> '{}')
        order by 1
    );
begin
    perform ledger_data.enqueue(p_tenant, 'resolve', v_name_nos, p_size => 256);
    perform ledger_data.enqueue(p_tenant, 'resolve', v_name_nos, p_size => 256, p_settings => jsonb_build_object('model', model))
    from ledger_data.models(p_tenant) model;
end
$$;

-- An entity as the caller sees it, with its descriptions, and the condensed ones whose every source they may see
-- and still stands. No row for an entity that is hidden, withdrawn or missing.
create function ledger_data.entity_details(p_entity_id text, p_limit integer)
returns table (entity_id text, name text, type text, merged_ids text[], descriptions jsonb, condensed jsonb)
language plpgsql stable security definer as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_id text := (select id from ledger_data.canonical(r, p_entity_id));
    v_ids text[] := array(select id from ledger_data.members(r, v_id) where ledger_data.is_mentioned(r, id) order by 1);
begin
    return query
    select v_id, coalesce(named.name, v_id), named.type, array_remove(v_ids, v_id),
        (select coalesce(jsonb_agg(ledger_data.citable(e)), '[]') from ledger_data.standing_descriptions(r, v_ids, p_limit) e),
        (select coalesce(jsonb_agg(jsonb_build_object(
                'scopes', d.scopes, 'text', d.description, 'cited_nos', d.cited_nos, 'sources', s.sources
            )), '[]')
            from ledger_data.entity_descriptions d, lateral (
                select jsonb_agg(ledger_data.citable(row(e.*))) as sources from ledger_data.entities e
                where e.tenant_id = r.tenant_id and e.record_no = any(d.source_nos) and e.scopes <@ r.scopes
                    and array_position(v_ids, e.entity_id) is not null and ledger_data.record_stands(row(e.*))
            ) s
            where d.tenant_id = r.tenant_id and d.entity_id = v_id and d.scopes <@ r.scopes
                and jsonb_array_length(s.sources) = cardinality(d.source_nos))
    from (select) one left join ledger_data.entity_record(r, r.scopes, v_id) named on true
    where v_ids <> '{}';
end
$$;

-- What a holder of these scopes knows of one id: its name, a few descriptions and a few facts, each with its origins.
create function ledger_data.entity_evidence(p_entity_id text, p_name text, p_scopes text[])
returns table (kind text, text text, document_ids text[], entity_id text)
language plpgsql stable security definer as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), p_scopes);
    v_claim_nos bigint[] := ledger_data.fellow_claims(r, array(
        (select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and subject_id = p_entity_id and scopes <@ p_scopes limit 10)
        union all
        (select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and object_id = p_entity_id and scopes <@ p_scopes limit 10)
    ));
begin
    return query
    (select 'name', name, array[document_id], entity_id from ledger_data.entities e
        where tenant_id = r.tenant_id and entity_id = p_entity_id and name = p_name and scopes <@ p_scopes
            and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, e.extractor_version))
        limit 1)
    union all
    (select 'description', description, array[document_id], entity_id
        from ledger_data.standing_descriptions(r, array[p_entity_id], 3) limit 3)
    union all
    (select 'fact',
        concat_ws(' ', left(coalesce(s.name, f.subject_id), 100), f.predicate, coalesce(o.name, f.object_id, f.value #>> '{}')),
        array[s.document_id, o.document_id]
            || array(select document_id from ledger_data.claims where tenant_id = r.tenant_id and claim_id = any(f.claim_ids)),
        case when s.entity_id = any(ledger_data.same_entities(r, array[p_entity_id])) then o.entity_id else s.entity_id end
    from (select * from ledger_data.current_facts(r, v_claim_nos) order by score desc, fact_id limit 5) f
    left join ledger_data.entity_record(r, p_scopes, f.subject_id) s on true
    left join ledger_data.entity_record(r, p_scopes, f.object_id) o on true);
end
$$;

create function ledger_data.entity_to_describe(p_record_no bigint) returns table (entity_id text, audiences jsonb)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select e.entity_id, (select coalesce(jsonb_agg(a.scopes), '[]') from ledger_data.audiences a where a.tenant_id = v_tenant)
        || jsonb_build_array(ledger_data.all_scopes(v_tenant))
    from ledger_data.entities e where e.tenant_id = v_tenant and e.record_no = p_record_no;
end
$$;

-- For each identifier of these names, and the normal form of each extracted one, the entities that share it.
create function ledger_data.exact_matches(p_name_nos bigint[]) returns table (key bigint, entity_ids text[])
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select wanted, array_agg(distinct n.entity_id)
    from (
        select distinct unnest(case when is_extracted then name_key || identifier_keys else identifier_keys end)
        from ledger_data.entity_names where tenant_id = v_tenant and name_no = any(p_name_nos)
    ) own (wanted),
        lateral (
            select name_no from ledger_data.name_keys k where tenant_id = v_tenant and k.key = wanted
            order by name_no limit 200
        ) k,
        lateral (select entity_id from ledger_data.entity_names where tenant_id = v_tenant and name_no = k.name_no offset 0) n
    group by 1 having count(distinct n.entity_id) > 1
    order by 1;
end
$$;

-- The names worth ranking against a query: p_pool by their rarest keys, as many by embedding, and exact ones, which
-- need no index. The entity is the canonical one, and `matched` is the name by which it was found.
create function ledger_data.find_names(
    p_text text, p_keys bigint[], p_model text, p_query halfvec, p_type text, p_pool integer
) returns table (entity_id text, name text, type text, matched text, is_exact boolean, similarity float8)
language plpgsql stable security definer as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    with by_key as (
        select name_no from (
            select name_no, ln(1 + 1000.0::float8 / count(*) over (partition by wanted)) as rarity
            from unnest(p_keys) wanted, lateral (
                select k.name_no from ledger_data.name_keys k, lateral (
                    select scopes, type from ledger_data.entity_names
                    where tenant_id = r.tenant_id and name_no = k.name_no offset 0
                ) n
                where k.tenant_id = r.tenant_id and k.key = wanted and n.scopes <@ r.scopes
                    and (p_type is null or n.type = p_type)
                order by k.name_no limit 1000
            ) filed
        ) weighed
        group by name_no order by sum(rarity) desc, name_no
    ), by_vector as (
        select name_no from ledger_data.name_vectors
        where tenant_id = r.tenant_id and model = p_model and scopes <@ r.scopes and (p_type is null or type = p_type)
            and p_query is not null
        order by coalesce(nullif(ledger_data.similarity(embedding, p_query), 'NaN'), 0) desc, name_no
    ), pool as (
        -- The limits come last, so that withdrawn names crowd out no others.
        select distinct n.* from (
            (select * from by_key, lateral ledger_data.standing_name(r.tenant_id, name_no) n limit p_pool)
            union all
            (select * from by_vector, lateral ledger_data.standing_name(r.tenant_id, name_no) n limit p_pool)
        ) n
    ), found as (
        select id, matched, false as is_exact, (
            select nullif(ledger_data.similarity(v.embedding, p_query), 'NaN') from ledger_data.name_vectors v
            where v.tenant_id = r.tenant_id and v.model = p_model and v.name_no = pool.name_no
        ) as similarity
        from pool
        union all
        select id, p_text, true, 1 from (
            select e.entity_id as id, array_agg(e.document_id) as documents, array_agg(e.extractor_version) as versions
            from ledger_data.entities e
            where e.tenant_id = r.tenant_id and left(e.name, 100) = left(p_text, 100) and e.name = p_text
                and e.name <> '' and e.scopes <@ r.scopes
            group by 1
        ) named
        where ledger_data.any_stands(r.tenant_id, documents, versions)
        union all
        select p_text, null, true, 1
        where exists (select from unnest(ledger_data.same_entities(r, array[p_text])) id where ledger_data.is_mentioned(r, id))
    )
    select c.id, coalesce(e.name, c.id), e.type, f.matched, f.is_exact, f.similarity
    from found f
    cross join ledger_data.canonical(r, f.id) c
    left join ledger_data.entity_record(r, r.scopes, c.id) e on true
    where p_type is null or e.type = p_type;
end
$$;

-- Clears what was made from the entity records of a document that is being erased, and queues its remaking from
-- the others. Call it while the records are still there.
create function ledger_data.forget_entities(p_tenant text, p_document_id text, p_orphans text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.reading_for(p_tenant, null);
    v_mentioned text[] := array(
        select distinct entity_id from ledger_data.entities where tenant_id = p_tenant and document_id = p_document_id
    );
    -- Those that were merged through an orphan may still belong together.
    v_parted text[] := array(
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = p_tenant and (entity_id = any(p_orphans) or other_id = any(p_orphans))
    );
    v_record_nos bigint[] := array(
        select record_no from ledger_data.entities where tenant_id = p_tenant and document_id = p_document_id
        union
        select record_no from ledger_data.entities where tenant_id = p_tenant and entity_id = any(p_orphans)
    );
    v_renamed text[];
    v_name_nos bigint[];
    v_described text[];
    v_remaining bigint[];
begin
    -- The entities that lose a name or an identifier.
    v_renamed := p_orphans || array(
        select entity_id from (
            select distinct entity_id, name, type, scopes, identifiers from ledger_data.entities
            where tenant_id = p_tenant and document_id = p_document_id offset 0
        ) e
        where not exists (
            select from ledger_data.entities
            where tenant_id = p_tenant and entity_id = e.entity_id and document_id is distinct from p_document_id
                and (name, type, scopes, identifiers) is not distinct from (e.name, e.type, e.scopes, e.identifiers)
            offset 0
        )
    );
    v_name_nos := array(select name_no from ledger_data.entity_names where tenant_id = p_tenant and entity_id = any(v_renamed));
    with names as (
        delete from ledger_data.entity_names where tenant_id = p_tenant and name_no = any(v_name_nos)
        returning name_no, name_key || identifier_keys || loose_keys as keys
    ), vectors as (
        delete from ledger_data.name_vectors
        where tenant_id = p_tenant and name_no = any(v_name_nos)
            and model = any(array(select model from ledger_data.embedders where tenant_id = p_tenant))
        returning name_no, keys
    )
    delete from ledger_data.name_keys
    where tenant_id = p_tenant and ctid = any(array(
        select (select ctid from ledger_data.name_keys where tenant_id = p_tenant and key = filed and name_no = gone.name_no)
        from (table names union all table vectors) gone, unnest(keys) filed
    ));
    v_remaining := array(
        select min(record_no) from ledger_data.entities
        where tenant_id = p_tenant and entity_id = any(v_renamed) and document_id is distinct from p_document_id
            and entity_id <> all(p_orphans)
        group by entity_id, name, type, scopes, identifiers, extractor_version is null
    );
    perform ledger_data.enqueue_names(p_tenant, v_remaining);

    delete from ledger_data.merge_verdicts
    where tenant_id = p_tenant and (entity_id = any(v_renamed) or other_id = any(v_renamed));
    v_renamed := ledger_data.same_entities(r, v_renamed || v_parted);
    with dropped as (
        delete from ledger_data.merge_proposals
        where tenant_id = p_tenant and (entity_id = any(v_renamed) or other_id = any(v_renamed))
        returning entity_id, other_id
    )
    select v_parted || array(select unnest(array[entity_id, other_id]) from dropped) into v_parted;
    perform ledger_data.enqueue_resolution(p_tenant, ledger_data.same_entities(r, v_parted));

    with dropped as (
        delete from ledger_data.entity_descriptions
        where tenant_id = p_tenant and (entity_id = any(p_orphans) or source_nos && v_record_nos)
        returning entity_id
    )
    select array(select entity_id from dropped) into v_described;
    perform ledger_data.mark_undescribed(p_tenant, v_mentioned || v_parted || v_described);
    delete from ledger_data.undescribed where tenant_id = p_tenant and entity_id = any(p_orphans);
end
$$;

-- Does a record or a claim that the reader may see, and that is not withdrawn, use this very id?
create function ledger_data.is_mentioned(r ledger_data.reading, p_entity_id text) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from ledger_data.entities e
        where e.tenant_id = r.tenant_id and e.entity_id = p_entity_id and e.scopes <@ r.scopes
            and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, e.extractor_version))
    ) or exists (
        select from (
            select tenant_id, record_no, scopes from ledger_data.claims where subject_id = p_entity_id
            union all
            select tenant_id, record_no, scopes from ledger_data.claims where object_id = p_entity_id
        ) c
        left join ledger_data.latest_decision(r.tenant_id, c.record_no, null) d on true
        where c.tenant_id = r.tenant_id and c.scopes <@ r.scopes and d.state is distinct from 'retracted'
    );
end
$$;

-- False once an id is erased, which may happen while a worker has it in hand.
create function ledger_data.is_on_record(p_tenant text, p_entity_id text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ledger_data.entities where tenant_id = p_tenant and entity_id = p_entity_id)
        or exists (select from ledger_data.identities where tenant_id = p_tenant and canonical_id = p_entity_id);
end
$$;

-- Was this user-supplied record given again, for the same scopes and document?
create function ledger_data.is_replaced(e ledger_data.entities) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from ledger_data.entities
        where tenant_id = e.tenant_id and entity_id = e.entity_id and (entry_no, record_no) > (e.entry_no, e.record_no)
            and extractor_version is null and scopes = e.scopes and document_id is not distinct from e.document_id
    );
end
$$;

-- A reviewer's refusal: the workers will never merge these two, nor others that are one with them.
create function ledger_data.keep_apart(p_entity_id text, p_other_id text, p_reason text, p_actor text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    perform ledger_data.require_entity(r, id) from unnest(array[p_entity_id, p_other_id]) id;
    if p_other_id = any(ledger_data.same_entities(r, array[p_entity_id])) then
        raise sqlstate 'LG001' using message = format(
            '%L and %L are one entity. Unmerge one of them, which also keeps them apart.', p_entity_id, p_other_id
        );
    elsif p_other_id not in (select ledger_data.kept_from(v_tenant, array[p_entity_id])) then
        perform ledger_data.record_merge(
            ledger_data.open_entry(v_tenant, p_actor), 'keep apart', p_entity_id, p_other_id, p_reason, 'review'
        );
    end if;
end
$$;

-- The ids that any of these was ever unmerged or kept apart from. Only a reviewer joins such a pair again.
create function ledger_data.kept_from(p_tenant text, p_entity_ids text[]) returns setof text
language sql stable as $$
    select theirs from unnest(p_entity_ids) id, lateral (
        (select other_id from ledger_data.merges where tenant_id = p_tenant and entity_id = id and action <> 'merge'
            order by entry_no, record_no)  -- picks the right index while the table has no statistics
        union all
        select entity_id from ledger_data.merges where tenant_id = p_tenant and other_id = id and action <> 'merge'
        offset 0
    ) apart (theirs)
$$;

-- A worker takes this before it reads the clusters that it will merge.
create function ledger_data.lock_merges() returns void
language plpgsql security definer as $$
begin
    perform ledger_data.take_lock(ledger_data.writing_tenant(), 'decide');
end
$$;

-- Notes those of these entities that were extracted, and have several descriptions. Needs the `embed` lock.
create function ledger_data.mark_undescribed(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.reading_for(p_tenant, null);
begin
    insert into ledger_data.undescribed
    select p_tenant, roots.id
    from (select distinct c.id from unnest(p_entity_ids) given, ledger_data.canonical(r, given) c) roots
    where not exists (select from ledger_data.undescribed where tenant_id = p_tenant and entity_id = roots.id offset 0)
        and (
            select bool_or(extractor_version is not null) and min(description) <> max(description)
            from ledger_data.members(r, roots.id) m,
                lateral (select * from ledger_data.entities where tenant_id = p_tenant and entity_id = m.id offset 0) e
        )
    on conflict do nothing;
end
$$;

create function ledger_data.names_to_embed(p_model text, p_name_nos bigint[]) returns table (name_no bigint, name text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select n.name_no, left(n.name, 500) from ledger_data.entity_names n
    where n.tenant_id = v_tenant and n.name_no = any(p_name_nos) and not exists (
        select from ledger_data.name_vectors v
        where v.tenant_id = v_tenant and v.model = p_model and v.name_no = n.name_no offset 0
    );
end
$$;

create function ledger_data.names_to_index(p_record_nos bigint[])
returns table (record_no bigint, name text, type text, is_extracted boolean, identifiers jsonb, mentions bigint)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select min(e.record_no), e.name, e.type, bool_or(e.extractor_version is not null),
        coalesce(jsonb_agg(distinct e.identifiers) filter (where e.identifiers is not null), '[]'), count(*)
    from ledger_data.entities e where e.tenant_id = v_tenant and e.record_no = any(p_record_nos)
    group by e.entity_id, e.name, e.type, e.scopes;
end
$$;

-- For each extracted one of these names, others worth comparing it with: with a model those beside it in that model's
-- LSH forest, and else those that share its rarest keys. Every lookup has a limit, so cost follows the number of names.
create function ledger_data.near_names(p_name_nos bigint[], p_model text, p_least_similarity float8)
returns table (
    entity_id text, name text, scopes text[], other_id text, other_name text, other_scopes text[], similarity float8
)
language plpgsql stable security definer as $$
#variable_conflict use_column
declare
    v_tenant text := ledger.tenant();
    c_block constant integer := 20;  -- a key that more names share says little
    c_best constant integer := 10;
    c_beside constant integer := 3;
    c_signature constant bigint := 4294967295;
begin
    return query
    select a.entity_id, a.name, a.scopes, b.entity_id, b.name, b.scopes, near.similarity
    from ledger_data.entity_names a
    cross join lateral (
        (
            select filed, null::float8
            from unnest(a.name_key || a.loose_keys) wanted, lateral (
                select array(
                    select name_no from ledger_data.name_keys where tenant_id = v_tenant and key = wanted
                    order by name_no limit c_block + 1
                ) as block offset 0
            ) k, unnest(block) filed
            where p_model is null and filed <> a.name_no and (cardinality(block) <= c_block or wanted = a.name_key)
            group by filed order by bool_or(wanted = a.name_key) desc, sum(1 / cardinality(block)::float8) desc, filed
            limit c_best
        )
        union all
        select w.name_no, w.similarity
        from (
            select * from ledger_data.name_vectors
            where tenant_id = v_tenant and model = p_model and name_no = a.name_no offset 0
        ) v, lateral (
            select distinct name_no from unnest(v.keys) own, lateral (
                (select name_no from ledger_data.name_keys
                    where tenant_id = v_tenant and key between own and own | c_signature order by key limit c_beside + 1)
                union all
                (select name_no from ledger_data.name_keys
                    where tenant_id = v_tenant and key < own and key >= own & ~c_signature order by key desc limit c_beside)
            ) sides
        ) beside, lateral (
            select name_no, nullif(ledger_data.similarity(v.embedding, embedding), 'NaN') as similarity
            from ledger_data.name_vectors where tenant_id = v_tenant and model = p_model and name_no = beside.name_no offset 0
        ) w
        where w.similarity >= p_least_similarity
    ) near (name_no, similarity)
    cross join lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = near.name_no offset 0) b
    where a.tenant_id = v_tenant and a.name_no = any(p_name_nos) and a.is_extracted and b.entity_id <> a.entity_id
        and (lower(a.type) = lower(b.type)) is not false;
end
$$;

create function ledger_data.proposal_to_judge(p_proposal_no bigint) returns setof ledger_data.merge_proposals
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query select * from ledger_data.merge_proposals where tenant_id = v_tenant and proposal_no = p_proposal_no;
end
$$;

-- Is an entity record neither withdrawn, nor replaced by its user, nor from text that a later revision dropped?
create function ledger_data.record_stands(e ledger_data.entities) returns boolean
language plpgsql stable as $$
declare
    v_current bigint;
    v_chunk ledger_data.claims;
begin
    if exists (select from ledger_data.origin_withdrawal(e.tenant_id, e.document_id, e.extractor_version)) then
        return false;
    elsif e.extractor_version is null then
        return not ledger_data.is_replaced(e);
    end if;
    select revision_no into v_current from ledger_data.publications
    where tenant_id = e.tenant_id and document_id = e.document_id order by published_at desc, record_no desc limit 1;
    if e.revision_no is null or e.revision_no = v_current then
        return true;
    end if;
    -- An unchanged chunk is not extracted again, so it is looked for as a claim's quote is.
    select tenant_id, record_no, length, e.span_start, e.span_end
    into v_chunk.tenant_id, v_chunk.revision_no, v_chunk.revision_length, v_chunk.span_start, v_chunk.span_end
    from ledger_data.revisions where tenant_id = e.tenant_id and record_no = e.revision_no;
    return ledger_data.holds_quote(v_current, v_chunk);
end
$$;

-- Queues the describing and the resolving that these records call for. Needs the `embed` lock.
create function ledger_data.revisit_entities(p_tenant text, p_record_nos bigint[]) returns void
language plpgsql as $$
declare
    v_withdrawn text[] := array(
        select distinct entity_id from ledger_data.entities
        where tenant_id = p_tenant and record_no = any(array(
            select unnest(ledger_data.targeted_by_products(p_tenant, kind, target))
            from ledger_data.withdrawals where tenant_id = p_tenant and record_no = any(p_record_nos)
        ))
    );
    v_described text[];
    v_identified text[];
begin
    v_described := array(
        select entity_id from ledger_data.entities
        where tenant_id = p_tenant and record_no = any(p_record_nos) and description is not null
        union
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = p_tenant and record_no = any(p_record_nos)
        union
        select entity_id from ledger_data.entities where tenant_id = p_tenant and document_id = any(array(
            select document_id from ledger_data.publications where tenant_id = p_tenant and record_no = any(p_record_nos)
        ))
    );
    perform ledger_data.mark_undescribed(p_tenant, v_withdrawn || v_described);
    -- A reinstatement brings names back, and a retraction may end a conflict between identifiers.
    perform ledger_data.enqueue_resolution(p_tenant, v_withdrawn);
    if exists (select from ledger_data.vocabularies where tenant_id = p_tenant and record_no = any(p_record_nos)) then
        v_identified := array(
            select entity_id from ledger_data.entity_names where tenant_id = p_tenant and identifier_keys <> '{}'
        );
        perform ledger_data.enqueue_resolution(p_tenant, v_identified);
    end if;
end
$$;

-- A job names an entity by one of its records. While jobs wait, further changes gather in `undescribed`.
create function ledger_data.schedule_describing() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_record_nos bigint[];
    r ledger_data.reading := ledger_data.reading_for(v_tenant, null);
begin
    if exists (
        select from ledger_data.jobs j
        where tenant_id = v_tenant and queue = 'describe' and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
    ) then
        return;
    end if;
    perform ledger_data.take_lock(v_tenant, 'embed');
    with taken as (delete from ledger_data.undescribed where tenant_id = v_tenant returning entity_id)
    select array_agg(e.record_no) into v_record_nos
    from (select distinct c.id from taken, ledger_data.canonical(r, taken.entity_id) c) roots,
        lateral (
            select record_no from ledger_data.entities
            where tenant_id = v_tenant and entity_id = any(ledger_data.same_entities(r, array[roots.id])) limit 1
        ) e;
    perform ledger_data.enqueue(v_tenant, 'describe', v_record_nos, p_size => 1);
end
$$;

create function ledger_data.schedule_judging() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_proposal_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    with queued as (
        update ledger_data.merge_proposals set state = 'queued' where tenant_id = v_tenant and state = 'new'
            -- A name that was indexed before a proposal may yet merge by the rules, which costs no call.
            and (proposal_no > (
                select min(job_no) from ledger_data.jobs j
                where tenant_id = v_tenant and queue = 'resolve' and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
            )) is not true
        returning proposal_no, score
    )
    select array_agg(proposal_no order by score desc, proposal_no) into v_proposal_nos from queued;
    perform ledger_data.enqueue(v_tenant, 'judge', v_proposal_nos, p_size => 1);
end
$$;

-- The user's descriptions and then the latest, without repeats. The limit holds for each set of scopes, so that
-- what a reader gets never depends on what is hidden from them.
create function ledger_data.standing_descriptions(r ledger_data.reading, p_entity_ids text[], p_limit integer)
returns setof ledger_data.entities
language plpgsql stable as $$
declare
    v_taken jsonb := '{}';
    v_here jsonb;
    e ledger_data.entities;
begin
    for e in
        select * from ledger_data.entities
        where tenant_id = r.tenant_id and entity_id = any(p_entity_ids) and scopes <@ r.scopes and description ~ '\S'
        order by extractor_version is not null, record_no desc
    loop
        v_here := coalesce(v_taken -> e.scopes::text, '[]');
        continue when jsonb_array_length(v_here) >= p_limit or v_here ? e.description;
        continue when not ledger_data.record_stands(e);
        v_taken := v_taken || jsonb_build_object(e.scopes::text, v_here || to_jsonb(e.description));
        return next e;
    end loop;
end
$$;

-- An entry of the index. No row unless a record that is not withdrawn still gives that name.
create function ledger_data.standing_name(p_tenant text, p_name_no bigint) returns table (id text, matched text)
language sql stable as $$
    select n.entity_id, n.name from ledger_data.entity_names n
    where n.tenant_id = p_tenant and n.name_no = p_name_no and exists (
        select from ledger_data.entities e
        where e.tenant_id = p_tenant and e.entity_id = n.entity_id
            and (e.name, e.type, e.scopes) is not distinct from (n.name, n.type, n.scopes)
            and not exists (select from ledger_data.origin_withdrawal(p_tenant, e.document_id, e.extractor_version))
        offset 0
    )
    offset 0
$$;

-- Keeps nothing if a source, or the entity, was erased during the model call.
create function ledger_data.store_description(
    p_entity_id text, p_scopes text[], p_description text, p_source_nos bigint[], p_cited_nos bigint[]
) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger_data.scope_set(p_scopes);
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    delete from ledger_data.entity_descriptions where tenant_id = v_tenant and entity_id = p_entity_id and scopes = v_scopes;
    insert into ledger_data.entity_descriptions
    select v_tenant, p_entity_id, v_scopes, p_description, p_source_nos, p_cited_nos
    where ledger_data.is_on_record(v_tenant, p_entity_id) and cardinality(p_source_nos) = (
        select count(*) from ledger_data.entities where tenant_id = v_tenant and record_no = any(p_source_nos)
    );
end
$$;

-- Records a worker's merges in order, after lock_merges. The whole tenant reads the reasons, so they are fixed here.
create function ledger_data.store_merges(p_merges jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    m record;
    e ledger_data.entry := ledger_data.open_entry(v_tenant, 'resolve');
begin
    for m in select * from jsonb_to_recordset(p_merges) g (entity_id text, into_id text, basis text) loop
        perform ledger_data.record_merge(e, 'merge', m.entity_id, m.into_id, case m.basis
            when 'identifier' then 'they share a declared identifier'
            when 'same name' then 'their names are equal once normalised'
            when 'judge' then 'the model judged them the same'
        end, case m.basis when 'judge' then 'judge' else 'resolve' end);
    end loop;
end
$$;

-- The names' keys are laid end to end. A name that was erased during the model call is left out.
create function ledger_data.store_name_vectors(p_model text, p_name_nos bigint[], p_keys bigint[], p_embeddings halfvec[])
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_trees integer := cardinality(p_keys) / cardinality(p_name_nos);
    v_extracted bigint[];
    v_rows ledger_data.name_vectors[];
    v_keys ledger_data.name_keys[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    select array_agg((
            v_tenant, p_model, n.name_no, n.scopes, n.type, p_keys[(place - 1) * v_trees + 1:place * v_trees], g.embedding
        )::ledger_data.name_vectors),
        array_agg(n.name_no) filter (where n.is_extracted)
    into v_rows, v_extracted
    from unnest(p_name_nos, p_embeddings) with ordinality g (name_no, embedding, place),
        lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = g.name_no offset 0) n;
    with stored as (
        insert into ledger_data.name_vectors select * from unnest(v_rows) on conflict do nothing returning name_no, keys
    )
    select array_agg((v_tenant, key, name_no)::ledger_data.name_keys) into v_keys from stored, unnest(keys) key;
    insert into ledger_data.name_keys select * from unnest(v_keys) order by key;
    -- Resolution has not waited for the embedder, so these get another turn.
    perform ledger_data.enqueue(
        v_tenant, 'resolve', v_extracted, p_size => 256, p_settings => jsonb_build_object('model', p_model)
    );
end
$$;

-- Files the rows of names_to_index under their keys, and queues what is new. A repeated mention changes nothing.
-- p_count is how many entity records those rows came from.
create function ledger_data.store_names(p_record_nos bigint[], p_count integer, p_rows json) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_new bigint[];
    v_to_resolve bigint[];
    v_names ledger_data.entity_names[];
    v_keys ledger_data.name_keys[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if (select count(*) from ledger_data.entities where tenant_id = v_tenant and record_no = any(p_record_nos))
        <> p_count
    then
        raise serialization_failure using message = 'Some of these names were erased meanwhile.';
    end if;
    with changed as materialized (
        select coalesce(old.name_no, g.record_no) as name_no, e.scopes, e.entity_id, e.name, e.type,
            g.is_extracted or old.is_extracted is true as is_extracted, g.name_key,
            case when old.name_no is null then g.identifier_keys
                else array(select distinct unnest(g.identifier_keys || old.identifier_keys)) end as identifier_keys,
            g.loose_keys, old.name_no is null as is_new,
            array_remove(old.name_key || old.identifier_keys || old.loose_keys, null) as filed_keys
        from json_to_recordset(p_rows) g (
            record_no bigint, is_extracted boolean, name_key bigint, identifier_keys bigint[], loose_keys bigint[]
        )
        cross join lateral (
            select * from ledger_data.entities where tenant_id = v_tenant and record_no = g.record_no offset 0
        ) e
        left join lateral (
            select * from ledger_data.entity_names n
            where n.tenant_id = v_tenant and n.entity_id = e.entity_id
                and (n.name, n.type, n.scopes) is not distinct from (e.name, e.type, e.scopes)
            limit 1
        ) old on true
        where old.name_no is null or g.is_extracted > old.is_extracted or not g.identifier_keys <@ old.identifier_keys
    )
    select array_agg((
            v_tenant, name_no, scopes, entity_id, name, type, is_extracted, name_key, identifier_keys, loose_keys
        )::ledger_data.entity_names),
        array(
            select (v_tenant, key, name_no)::ledger_data.name_keys
            from changed, unnest(name_key || identifier_keys || loose_keys) key where key <> all(filed_keys) order by key
        ),
        array_agg(name_no order by name_no) filter (where is_new),
        array_agg(name_no order by name_no) filter (where is_extracted or identifier_keys <> '{}')
    into v_names, v_keys, v_new, v_to_resolve from changed;
    insert into ledger_data.entity_names select * from unnest(v_names)
    on conflict (tenant_id, name_no) do update set is_extracted = excluded.is_extracted, identifier_keys = excluded.identifier_keys;
    insert into ledger_data.name_keys select * from unnest(v_keys);

    perform ledger_data.enqueue(v_tenant, 'embed_names:' || model, v_new, p_size => 256)
    from ledger_data.models(v_tenant) model;
    perform ledger_data.enqueue(v_tenant, 'resolve', v_to_resolve, p_size => 256);
    perform ledger_data.revisit_entities(v_tenant, p_record_nos);
end
$$;

-- A row without a state withdraws its pair. The ids of a pair come in a fixed order.
create function ledger_data.store_proposals(p_rows jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    p ledger_data.merge_proposals;
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    for p in select * from jsonb_populate_recordset(null::ledger_data.merge_proposals, p_rows) loop
        if p.state is null then
            delete from ledger_data.merge_proposals
            where tenant_id = v_tenant and entity_id = p.entity_id and other_id = p.other_id;
        elsif ledger_data.is_on_record(v_tenant, p.entity_id) and ledger_data.is_on_record(v_tenant, p.other_id) then
            -- An identifier outweighs whatever likeness was found first.
            delete from ledger_data.merge_proposals
            where tenant_id = v_tenant and entity_id = p.entity_id and other_id = p.other_id and scopes = p.scopes
                and p.basis = 'identifier' and basis <> p.basis;
            continue when exists (
                select from ledger_data.merge_proposals
                where tenant_id = v_tenant and entity_id = p.entity_id and other_id = p.other_id and scopes <@ p.scopes
            );
            insert into ledger_data.merge_proposals (tenant_id, scopes, entity_id, other_id, basis, score, state)
            values (v_tenant, p.scopes, p.entity_id, p.other_id, p.basis, p.score, p.state);
        end if;
    end loop;
end
$$;

create function ledger_data.store_verdict(p_entity_id text, p_other_id text, p_verdict text) returns void
language plpgsql security definer set lock_timeout = 0 as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    insert into ledger_data.merge_verdicts
    select v_tenant, least(p_entity_id, p_other_id), greatest(p_entity_id, p_other_id), p_verdict
    where ledger_data.is_on_record(v_tenant, p_entity_id) and ledger_data.is_on_record(v_tenant, p_other_id)
    on conflict do nothing;
end
$$;

-- Judging and describing become jobs only where a model is configured, so without one no queue grows.
create function ledger_data.tenants_with_model_work(p_queue text) returns setof text
language plpgsql stable security definer as $$
begin
    return query
    select tenant_id from ledger_data.merge_proposals where p_queue = 'judge' and state = 'new'
    union
    select tenant_id from ledger_data.undescribed where p_queue = 'describe';
end
$$;

create function ledger_data.cancel_extraction(p_tenant text, p_flow_id text, p_chunk_nos bigint[]) returns void
language plpgsql as $$
begin
    if p_chunk_nos <> '{}' then
        delete from ledger_data.unread_chunks where tenant_id = p_tenant and chunk_no = any(p_chunk_nos) and flow_id = p_flow_id;
        delete from ledger_data.jobs
        where tenant_id = p_tenant and queue = 'kg-extract-relationships' and flow_id = p_flow_id
            and record_nos[1] in (select unnest(p_chunk_nos));
    end if;
end
$$;

-- No row if the chunk is gone or withdrawn, or this extractor version has read its text.
create function ledger_data.chunk_to_extract(p_chunk_no bigint, p_extractor_version text)
returns table (document_id text, title text, published_at timestamptz, span_start integer, text text, id_salt text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
    c ledger_data.chunks;
begin
    select * into c from ledger_data.chunks where tenant_id = v_tenant and chunk_no = p_chunk_no;
    if not found or exists (select from ledger_data.origin_withdrawal(v_tenant, c.document_id)) or exists (
        select from ledger_data.extractions x
        where x.tenant_id = v_tenant and x.document_id = c.document_id and x.chunk_digest = c.digest
            and x.extractor_version = p_extractor_version
    ) then
        return;
    elsif exists (select from ledger_data.withdrawal(v_tenant, 'extractor', p_extractor_version)) then
        raise sqlstate 'LG001' using message = format(
            'Extractor version %s is retracted. Change the model or its settings, or reinstate it.', p_extractor_version
        );
    end if;
    return query
    select c.document_id,
        (select d.title from ledger.documents d where d.document_id = c.document_id),
        (select min(p.published_at) from ledger_data.publications p
            where p.tenant_id = v_tenant and p.revision_no = c.revision_no and p.is_stated),
        c.span_start, ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end),
        (select s.secret::text from ledger_data.id_salts s where s.tenant_id = v_tenant);
end
$$;

-- Each claim in the names that its own document gave, with its quote and the text just before, for pronouns.
create function ledger_data.claims_to_check(p_claim_nos bigint[])
returns table (
    claim_no bigint, document_id text, title text, published_at timestamptz, before text, quote text, subject text,
    predicate text, object text, valid_from timestamptz, valid_from_precision text, valid_to timestamptz,
    valid_to_precision text
)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select c.record_no, c.document_id, (select d.title from ledger.documents d where d.document_id = c.document_id),
        case when c.observed_is_stated then c.observed_at end,
        case when c.span_start = 0 then ''
            else ledger_data.quote(v_tenant, c.revision_no, greatest(c.span_start - 300, 0), c.span_start) end,
        ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end), names.subject, c.predicate,
        coalesce(names.object, c.value #>> '{}'), c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision
    from ledger_data.claims c
    cross join lateral (
        select min(e.name) filter (where e.entity_id = c.subject_id) as subject,
            min(e.name) filter (where e.entity_id = c.object_id) as object
        from ledger_data.entities e
        where e.tenant_id = v_tenant and e.entity_id in (c.subject_id, c.object_id) and e.document_id = c.document_id
    ) names
    left join ledger_data.latest_decision(v_tenant, c.record_no, null) d on true
    where c.tenant_id = v_tenant and c.record_no = any(p_claim_nos) and coalesce(d.state, 'candidate') = 'candidate'
        and not exists (select from ledger_data.support_checks s where s.tenant_id = v_tenant and s.claim_no = c.record_no)
    order by c.record_no;
end
$$;

-- The chunks, cut with the same settings, of the latest other revision of a document that has any.
create function ledger_data.earlier_chunks(p_tenant text, p_document_id text, p_chunking jsonb) returns text[]
language plpgsql stable as $$
begin
    return array(
        select ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)
        from (
            select * from ledger_data.revisions v
            where tenant_id = p_tenant and document_id = p_document_id and p_chunking = (
                select chunking from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no limit 1
            )
            order by entry_no desc, record_no desc limit 1
        ) v, lateral (select * from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no offset 0) c
        order by c.span_start
    );
end
$$;

-- Queues the extracted claims among these that only the check of their quotes holds back, a document at a time.
create function ledger_data.enqueue_checks(p_tenant text, p_claim_nos bigint[]) returns void
language plpgsql as $$
declare
    v_job record;
begin
    for v_job in
        select array_agg(c.record_no order by c.record_no) as claim_nos, coalesce(c.flow_id, 'default') as flow_id
        from ledger_data.claims c
        left join ledger_data.latest_decision(p_tenant, c.record_no, null) d on true
        where c.tenant_id = p_tenant and c.record_no = any(p_claim_nos) and c.grounding = 'found'
            and coalesce(d.state, 'candidate') = 'candidate'
            and not exists (select from ledger_data.support_checks where tenant_id = p_tenant and claim_no = c.record_no offset 0)
            and c.record_no not in (
                select unnest(record_nos) from ledger_data.jobs
                where tenant_id = p_tenant and queue = 'check' and job_no > (select min(n) from unnest(p_claim_nos) n)
            )
        group by c.document_id, c.flow_id
    loop
        perform ledger_data.enqueue(p_tenant, 'check', v_job.claim_nos, p_size => 10, p_flow_id => v_job.flow_id);
    end loop;
end
$$;

-- A job for each text among these chunks that is not waiting already. Whether it has been read is for the extractor
-- to say, since that depends on its model. An instance's latest request stands: one with other settings replaces what
-- waits or has failed.
create function ledger_data.enqueue_extraction(p_tenant text, p_route ledger_data.route, p_chunk_nos bigint[]) returns void
language plpgsql as $$
declare
    v_chunk_nos bigint[];
    v_replaced bigint[];
begin
    v_replaced := array(
        select u.chunk_no from ledger_data.chunks c, lateral (
            select * from ledger_data.unread_chunks
            where tenant_id = p_tenant and document_id = c.document_id and digest = c.digest offset 0
        ) u
        where c.tenant_id = p_tenant and c.chunk_no = any(p_chunk_nos) and u.flow_id = p_route.flow_id
            and u.settings is distinct from p_route.settings
    );
    perform ledger_data.cancel_extraction(p_tenant, p_route.flow_id, v_replaced);
    with wanted as (
        insert into ledger_data.unread_chunks
        select p_tenant, min(chunk_no), p_route.flow_id, document_id, digest, p_route.settings from ledger_data.chunks c
        where tenant_id = p_tenant and chunk_no = any(p_chunk_nos) and not exists (
            select from ledger_data.unread_chunks
            where tenant_id = p_tenant and document_id = c.document_id and digest = c.digest and flow_id = p_route.flow_id
            offset 0
        )
        group by document_id, digest
        on conflict do nothing
        returning chunk_no
    )
    select array_agg(chunk_no order by chunk_no) into v_chunk_nos from wanted;
    insert into ledger_data.id_salts (tenant_id) values (p_tenant) on conflict do nothing;
    perform ledger_data.enqueue(
        p_tenant, 'kg-extract-relationships', v_chunk_nos, p_size => 1, p_settings => p_route.settings,
        p_flow_id => p_route.flow_id
    );
end
$$;

-- One worker at a time cuts a tenant's chunks, since each revision's are cut to match the one before.
create function ledger_data.lock_chunks() returns void
language plpgsql security definer as $$
begin
    perform ledger_data.take_lock(ledger_data.writing_tenant(), 'chunk');
end
$$;

-- Queues the chunks that were passed over because of a withdrawal which has now been lifted.
create function ledger_data.resume_extraction(p_tenant text) returns void
language plpgsql as $$
declare
    u ledger_data.unread_chunks;
begin
    for u in
        update ledger_data.unread_chunks set is_queued = true
        where tenant_id = p_tenant and not is_queued
            and not exists (select from ledger_data.origin_withdrawal(p_tenant, unread_chunks.document_id))
        returning *
    loop
        perform ledger_data.enqueue(
            p_tenant, 'kg-extract-relationships', array[u.chunk_no], p_settings => u.settings, p_flow_id => u.flow_id
        );
    end loop;
end
$$;

-- The next of these revisions that lack chunks, up to a few megabytes and one of each document.
-- With p_replace, chunks cut with other settings do not count.
create function ledger_data.revisions_to_chunk(
    p_revision_nos bigint[], p_chunking jsonb, p_replace boolean
) returns table (revision_no bigint, text text, earlier text[])
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select next.record_no, convert_from(next.body, 'UTF8'), ledger_data.earlier_chunks(v_tenant, next.document_id, p_chunking)
    from (
        select first.*, sum(first.length) over (order by first.record_no) - first.length as before from (
            select distinct on (v.document_id) v.record_no, v.document_id, v.length, v.body
            from ledger_data.revisions v
            where v.tenant_id = v_tenant and v.record_no = any(p_revision_nos) and coalesce((
                select p_replace and c.chunking <> p_chunking from ledger_data.chunks c
                where c.tenant_id = v_tenant and c.revision_no = v.record_no limit 1
            ), true)
            order by v.document_id, v.record_no
        ) first
    ) next
    where next.before < 4000000;
end
$$;

-- Passes on these revisions' chunks. A route with no readers cancels their documents' waiting extraction instead.
create function ledger_data.send_chunks(p_revision_nos bigint[], p_route jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_chunk_nos bigint[];
begin
    v_chunk_nos := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(p_revision_nos) order by 1
    );
    perform ledger_data.deliver(v_tenant, v_route, v_chunk_nos);
    if v_route.readers = '{}' then
        v_chunk_nos := array(
            select chunk_no from ledger_data.unread_chunks
            where tenant_id = v_tenant and document_id = any(array(
                select document_id from ledger_data.revisions where tenant_id = v_tenant and record_no = any(p_revision_nos)
            ))
        );
        perform ledger_data.cancel_extraction(v_tenant, v_route.flow_id, v_chunk_nos);
    end if;
end
$$;

create function ledger_data.store_checks(p_claim_nos bigint[], p_are_supported boolean[], p_checker text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, 'check');
begin
    with checked as materialized (
        select c.scopes, c.record_no, c.claim_id, g.is_supported
        from unnest(p_claim_nos, p_are_supported) g (claim_no, is_supported)
        join ledger_data.claims c on c.tenant_id = v_tenant and c.record_no = g.claim_no
    )
    insert into ledger_data.support_checks
    select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), record_no, claim_id, is_supported, p_checker
    from checked
    on conflict do nothing;
    perform ledger_data.enqueue(v_tenant, 'validate', p_claim_nos);
end
$$;

-- p_spans lists [revision number, start, end], and replaces those revisions' chunks. Returns another instance
-- that has still to read the old ones, if there is one: then roll back.
create function ledger_data.store_chunks(p_spans jsonb, p_chunking jsonb, p_flow_id text) returns text
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_revision_nos bigint[] := array(select distinct (s -> 0)::bigint from jsonb_array_elements(p_spans) s);
    v_gone bigint[];
    v_other text;
    v_new bigint[];
begin
    with gone as (
        delete from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(v_revision_nos) returning chunk_no
    )
    select array_agg(chunk_no) into v_gone from gone;
    select min(flow_id) into v_other from ledger_data.jobs
    where v_gone is not null and tenant_id = v_tenant and flow_id <> p_flow_id and record_nos[1] in (select unnest(v_gone))
        and (flow_id <> 'default' or queue = 'kg-extract-relationships');
    with cut as materialized (
        select v.scopes, v.document_id, c.*, ledger_data.digest(ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end))
        from jsonb_array_elements(p_spans) s,
            lateral (values ((s -> 0)::bigint, (s -> 1)::integer, (s -> 2)::integer)) c (revision_no, span_start, span_end),
            lateral (select * from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no offset 0) v
    )
    insert into ledger_data.chunks (tenant_id, scopes, document_id, revision_no, span_start, span_end, digest, chunking)
    select v_tenant, cut.*, p_chunking from cut;
    v_new := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and revision_no = any(v_revision_nos) order by 1
    );
    perform ledger_data.enqueue(v_tenant, 'index', v_gone || v_new, p_size => 500);
    -- Their vectors went with the chunks, and this has their signs follow.
    perform ledger_data.enqueue(v_tenant, 'embed_passages:' || model, v_gone, p_size => 64)
    from ledger_data.models(v_tenant) model;
    return v_other;
end
$$;

-- Stores what a model found in a chunk. Tenant, document, revision, scopes and state come from the chunk, and never
-- from the reply. Unless p_is_whole, the chunk is still to be read. With a null p_found there was nothing to read.
create function ledger_data.store_extraction(
    p_chunk_no bigint, p_version text, p_definition jsonb, p_found jsonb, p_is_whole boolean, p_route jsonb
) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_revision text;
    v_origin jsonb;
    v_event_nos bigint[];
    v_refusals jsonb;
    v_claims integer;
    v_created text[];
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_is_withdrawn boolean;
    c ledger_data.chunks;
    e ledger_data.entry;
    v_claim_nos bigint[];
begin
    select * into c from ledger_data.chunks where tenant_id = v_tenant and chunk_no = p_chunk_no;
    -- In the order that an erasure takes them, and then the chunk again, in case one came first.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = c.document_id for key share;
    v_is_withdrawn := exists (select from ledger_data.origin_withdrawal(v_tenant, c.document_id, p_version));
    perform from ledger_data.chunks where tenant_id = v_tenant and chunk_no = p_chunk_no for no key update;
    if not found then
        return;
    elsif v_is_withdrawn then
        update ledger_data.unread_chunks set is_queued = not p_is_whole
        where tenant_id = v_tenant and chunk_no = p_chunk_no and flow_id = v_route.flow_id;
        return;
    end if;
    delete from ledger_data.unread_chunks
    where p_is_whole and tenant_id = v_tenant and chunk_no = p_chunk_no and flow_id = v_route.flow_id;
    if p_found is null then
        return;
    end if;
    select revision into v_revision from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no;
    v_origin := jsonb_build_object(
        'source_document_id', c.document_id, 'source_revision', v_revision, 'extractor_version', p_version,
        'policy_scope', c.scopes
    );
    e := ledger_data.open_entry(v_tenant, 'extract');
    insert into ledger_data.extractors values (e.*, '{}', default, default, p_version, p_definition)
    on conflict (tenant_id, version) do nothing;

    with written as (
        insert into ledger_data.events
        select e.*, c.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), g.event_id, c.document_id,
            c.revision_no, g.type, g.time, g.participants, g.description, g.span_start, g.span_end, p_version
        from jsonb_to_recordset(p_found -> 'events') g (
            event_id text, type text, time timestamptz, participants text[], description text, span_start integer,
            span_end integer
        )
        order by g.event_id
        on conflict (tenant_id, event_id) do nothing
        returning record_no
    )
    select array_agg(record_no) into v_event_nos from written;
    perform ledger_data.enqueue(v_tenant, 'project', v_event_nos);
    perform ledger_data.add_entities(
        (select jsonb_agg(item || v_origin) from jsonb_array_elements(p_found -> 'entities') item), 'extract', null
    );
    select count(*) filter (where status <> 'refused'), array_agg(id) filter (where status = 'created'),
        coalesce(jsonb_agg(jsonb_build_object('reason', reason)) filter (where status = 'refused'), '[]')
    into v_claims, v_created, v_refusals
    from ledger_data.append_claims(
        (select jsonb_agg(item || v_origin || p_route) from jsonb_array_elements(p_found -> 'claims') item), 'extract', null
    );
    v_claim_nos := array(
        select record_no from ledger_data.claims
        where tenant_id = v_tenant and claim_id = any(v_created) and grounding = 'found' order by 1
    );
    perform ledger_data.deliver(v_tenant, v_route, v_claim_nos);

    insert into ledger_data.extractions
    select e.*, c.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), c.document_id, c.digest, p_version,
        v_revision, c.span_start, c.span_end, v_claims, (p_found -> 'refusals') || v_refusals
    where p_is_whole
    on conflict do nothing;
end
$$;

-- Returns its version: the next one, unless the latest is the same.
create function ledger_data.add_flow_definition(p_kind text, p_name text, p_definition json) returns integer
language plpgsql security definer as $$
declare
    v_latest ledger_data.flow_definitions;
begin
    lock table ledger_data.flow_definitions in exclusive mode;
    select * into v_latest from ledger_data.flow_definitions
    where tenant_id = '' and kind = p_kind and name = p_name order by version desc limit 1;
    if v_latest.definition::jsonb = p_definition::jsonb then
        return v_latest.version;
    end if;
    insert into ledger_data.flow_definitions values ('', p_kind, p_name, coalesce(v_latest.version, 0) + 1, p_definition);
    return coalesce(v_latest.version, 0) + 1;
end
$$;

create function ledger_data.answer_call(p_job_no bigint, p_response json) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    update ledger_data.calls set response = p_response where tenant_id = v_tenant and job_no = p_job_no;
end
$$;

create function ledger_data.as_route(p_route jsonb) returns ledger_data.route
language sql stable as $$
    select jsonb_populate_record(null::ledger_data.route, p_route)
$$;

-- The state of a call: waiting, running, answered, unanswered, untaken or lost. Any but the first two ends it.
create function ledger_data.collect_call(p_queue text, p_job_no bigint, out state text, out response json)
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_was_taken boolean := not exists (
        select from ledger_data.jobs where tenant_id = v_tenant and queue = p_queue and job_no = p_job_no and attempts = 0
    );
    c ledger_data.calls;
begin
    select * into c from ledger_data.calls where tenant_id = v_tenant and job_no = p_job_no;
    response := c.response;
    state := case
        when not found then 'lost'
        when response is not null then 'answered'
        when c.expires_at > clock_timestamp() then case when v_was_taken then 'running' else 'waiting' end
        when v_was_taken then 'unanswered'
        else 'untaken'
    end;
    if state not in ('waiting', 'running') then
        -- In the order that the worker takes them.
        delete from ledger_data.jobs where tenant_id = v_tenant and queue = p_queue and job_no = p_job_no;
        delete from ledger_data.calls where tenant_id = v_tenant and job_no = p_job_no;
    end if;
end
$$;

-- Gives each reader of a queue a job for these stored revisions, chunks or claims.
create function ledger_data.deliver(p_tenant text, p_route ledger_data.route, p_record_nos bigint[]) returns void
language plpgsql as $$
declare
    v_reader text;
begin
    foreach v_reader in array coalesce(p_route.readers, '{}') loop
        if v_reader = 'kg-extract-relationships' then
            perform ledger_data.enqueue_extraction(p_tenant, p_route, p_record_nos);
        else
            -- One to a job, so that a message fails alone. Revisions are too many and too quick to cut for that.
            perform ledger_data.enqueue(
                p_tenant, v_reader, p_record_nos, p_size => case v_reader when 'chunker' then 500 else 1 end,
                p_settings => p_route.settings, p_flow_id => p_route.flow_id
            );
        end if;
    end loop;
end
$$;

-- Drops an instance's messages that have failed or, with p_all, also those that wait. Returns how many.
create function ledger_data.discard_messages(p_flow_id text, p_all boolean) returns integer
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_job_nos int8multirange := ledger_data.number_set(array(
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and flow_id = p_flow_id and flow_id <> 'default'
            and queue <> 'check'  -- not a message: without it, a stored claim would wait for ever
            and (p_all or ledger_data.job_state(row(j.*)) in ('failing', 'failed'))
        for update
    ));
    v_count integer;
    v_uncut bigint[];
begin
    with gone as (
        delete from ledger_data.jobs
        where tenant_id = v_tenant and v_job_nos @> job_no
        returning queue, record_nos, size
    ), unwanted as (
        delete from ledger_data.unread_chunks
        where tenant_id = v_tenant and flow_id = p_flow_id
            and chunk_no = any(array(select record_nos[1] from gone where queue = 'kg-extract-relationships'))
    )
    select coalesce(sum(size), 0), array(select unnest(record_nos) from gone where queue = 'chunker')
    into v_count, v_uncut from gone;
    -- Their documents are stored, and search needs their chunks.
    perform ledger_data.enqueue(v_tenant, 'chunker', v_uncut, p_size => 500);
    return v_count;
end
$$;

-- For a message that was used in part: its job stays to show the failure, but it must not be used again.
create function ledger_data.empty_message(p_queue text, p_job_no bigint) returns boolean
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    update ledger_data.messages set body = null
    where tenant_id = v_tenant and queue = p_queue and job_no = p_job_no and body is not null;
    return found;
end
$$;

-- The number of an instance's oldest message in a queue, apart from these, that is still to be handled.
create function ledger_data.first_unfinished(p_flow_id text, p_queue text, p_job_nos bigint[]) returns bigint
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and queue = p_queue and flow_id = p_flow_id and job_no not in (select unnest(p_job_nos))
            and ledger_data.job_state(row(j.*)) in ('waiting', 'running')
        order by job_no limit 1
    );
end
$$;

-- Clears the messages that came from a document or, with a null, all; and all calls, since any may quote it.
create function ledger_data.forget_messages(p_tenant text, p_document_id text) returns void
language plpgsql as $$
begin
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.messages
        where tenant_id = p_tenant and (p_document_id is null or p_document_id = any(document_ids))
    );
    -- A table may hold it as a row. The other rows cannot be kept, so the message stays as a failure that says so.
    with emptied as (
        update ledger_data.messages set body = null
        where tenant_id = p_tenant and queue = 'pdf-decoder' and body is not null
            and starts_with(p_document_id, document_ids[1] || '#')
        returning queue, job_no, document_ids[1] as name
    )
    update ledger_data.jobs j set attempts = ledger_data.max_attempts(), leased_at = null,
        last_error = name || ' was dropped, since a document of it was erased. Send it again without that one.'
    from emptied where j.tenant_id = p_tenant and j.queue = emptied.queue and j.job_no = emptied.job_no;
    delete from ledger_data.calls where tenant_id = p_tenant;
end
$$;

-- A stopped instance's calls are still served, since the jobs that it has in hand may need them.
create function ledger_data.is_stopped(p_tenant text, p_flow_id text, p_queue text) returns boolean
language sql stable as $$
    select p_flow_id <> 'default' and not exists (
        select from ledger_data.flows
        where tenant_id = p_tenant and flow_id = p_flow_id
            and (is_running or definition -> 'class' -> (p_queue || ':{class}') is not null)
    )
$$;

create function ledger_data.list_flow_definitions(p_kind text) returns table (name text, version integer, definition json)
language plpgsql stable security definer as $$
begin
    return query
    select d.name, d.version, d.definition from ledger_data.flow_definitions d
    where d.tenant_id = '' and d.kind = p_kind order by 1, 2;
end
$$;

-- The instances with this tenant and this id. A null stands for any.
create function ledger_data.list_flows(p_tenant text, p_flow_id text) returns setof ledger_data.flows
language plpgsql stable security definer as $$
begin
    return query
    -- Workers ask for every job, so that case goes by the key.
    select * from ledger_data.flows where tenant_id = p_tenant and flow_id = p_flow_id
    union all
    select * from ledger_data.flows
    where (p_tenant is null or p_flow_id is null)
        and (tenant_id, flow_id) = (coalesce(p_tenant, tenant_id), coalesce(p_flow_id, flow_id))
    order by flow_id;
end
$$;

create function ledger_data.pass_on(p_route jsonb, p_record_nos bigint[]) returns void
language plpgsql security definer as $$
begin
    perform ledger_data.deliver(ledger_data.writing_tenant(), ledger_data.as_route(p_route), p_record_nos);
end
$$;

-- No row if the call was lost, or nobody waits for it any more.
create function ledger_data.read_call(p_job_no bigint) returns table (request json, seconds_left float8)
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select c.request, date_part('epoch', c.expires_at - clock_timestamp()) from ledger_data.calls c
    where c.tenant_id = v_tenant and c.job_no = p_job_no and c.expires_at > clock_timestamp();
end
$$;

-- What a job's numbers stand for, in order. A stored record that has been withdrawn is left out.
create function ledger_data.read_messages(p_queue text, p_record_nos bigint[])
returns table (record_no bigint, document_ids text[], body json)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select m.job_no, m.document_ids, m.body from ledger_data.messages m
    where m.tenant_id = v_tenant and m.queue = p_queue and m.job_no = any(p_record_nos) and m.body is not null
    union all
    select stored.record_no, array[stored.document_id], stored.body
    from (
        select v.record_no, v.document_id, json_build_object(
            'document_id', v.document_id, 'revision', v.revision, 'text', convert_from(v.body, 'UTF8')
        ) as body
        from ledger_data.revisions v where v.tenant_id = v_tenant and v.record_no = any(p_record_nos)
        union all
        select c.chunk_no, c.document_id, json_build_object(
            'document_id', c.document_id, 'revision', v.revision, 'span_start', c.span_start, 'span_end', c.span_end,
            'text', ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)
        )
        from ledger_data.chunks c join ledger_data.revisions v on v.tenant_id = c.tenant_id and v.record_no = c.revision_no
        where c.tenant_id = v_tenant and c.chunk_no = any(p_record_nos)
        union all
        select c.record_no, c.document_id, json_build_object(
            'document_id', c.document_id, 'revision', c.revision, 'span_start', c.span_start, 'span_end', c.span_end,
            'text', ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end), 'claim_id', c.claim_id,
            'subject_id', c.subject_id, 'predicate', c.predicate, 'object_id', c.object_id, 'value', c.value
        )
        from ledger_data.claims c
        where c.tenant_id = v_tenant and c.record_no = any(p_record_nos)
            and not exists (select from ledger_data.withdrawal(v_tenant, 'claim', c.claim_id))
            and not exists (select from ledger_data.withdrawal(v_tenant, 'extractor', c.extractor_version))
    ) stored
    where not exists (select from ledger_data.origin_withdrawal(v_tenant, stored.document_id))
    order by 1;
end
$$;

-- p_messages lists objects with a body and its document_ids. Each reader of the queue gets its own copy.
create function ledger_data.send_messages(p_route jsonb, p_messages json) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_document_ids text[] := array(
        select distinct unnest(document_ids) from json_to_recordset(p_messages) m (document_ids text[])
    );
    v_erased text;
    v_messages ledger_data.messages[];
begin
    -- An erasure that is under way ends first. A later one waits, and finds these messages.
    perform from ledger_data.documents where tenant_id = v_tenant and document_id = any(v_document_ids) for key share;
    select min(id) into v_erased from unnest(v_document_ids) id, ledger_data.withdrawal(v_tenant, 'document', id) w
    where w.action = 'erase';
    if v_erased is not null then
        raise sqlstate 'LG001' using message = format(
            'The document %s was erased, and takes no messages until a reviewer reinstates it.', quote_literal(v_erased)
        );
    end if;
    v_messages := array(
        select (v_tenant, reader, nextval('ledger_data.numbers'), m.*)::ledger_data.messages
        from json_to_recordset(p_messages) m (document_ids text[], body json), unnest(v_route.readers) reader
    );
    insert into ledger_data.jobs (tenant_id, queue, job_no, flow_id, record_nos, size)
    select v_tenant, queue, job_no, v_route.flow_id, array[job_no], 1 from unnest(v_messages);
    insert into ledger_data.messages select * from unnest(v_messages);
end
$$;

create function ledger_data.start_call(p_flow_id text, p_queue text, p_request json, p_timeout interval) returns bigint
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_job_no bigint := nextval('ledger_data.numbers');
begin
    insert into ledger_data.calls values (v_tenant, v_job_no, clock_timestamp() + p_timeout, p_request);
    insert into ledger_data.jobs (tenant_id, queue, job_no, flow_id, record_nos, size)
    values (v_tenant, p_queue, v_job_no, p_flow_id, array[v_job_no], 1);
    return v_job_no;
end
$$;

-- Starts an instance for the caller's tenant and scopes, or a stopped one again. p_processors are those of the template.
create function ledger_data.start_flow(
    p_flow_id text, p_template text, p_version integer, p_definition json, p_parameters jsonb, p_processors text[]
) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_old ledger_data.flows;
    v_stranded text;
begin
    lock table ledger_data.flow_definitions in exclusive mode;
    select * into v_old from ledger_data.flows where flow_id = p_flow_id;
    if (v_old.tenant_id, v_old.scopes) <> (v_tenant, v_scopes) then
        raise sqlstate 'LG001' using message = format(
            'The instance %s is bound to tenant %s and the scopes %s. Choose another id.',
            p_flow_id, v_old.tenant_id, array_to_string(v_old.scopes, ', ')
        );
    elsif v_old.is_running and (v_old.template, v_old.version, v_old.parameters) <> (p_template, p_version, p_parameters) then
        raise sqlstate 'LG001' using message = format(
            'The instance %s is running with another template, version or parameters. Stop it first.', p_flow_id
        );
    end if;
    select min(queue) into v_stranded from ledger_data.jobs
    where tenant_id = v_tenant and flow_id = p_flow_id and queue <> all(p_processors) and queue <> 'check';
    if v_stranded is not null then
        raise sqlstate 'LG001' using message = format(
            'Messages of %s wait for %s, which this template lacks. Let the earlier version finish them, or discard them.',
            p_flow_id, v_stranded
        );
    end if;
    insert into ledger_data.flows
    values (v_tenant, p_flow_id, v_scopes, p_template, p_version, p_definition, p_parameters, true)
    on conflict (tenant_id, flow_id) do update set (template, version, definition, parameters, is_running)
        = (excluded.template, excluded.version, excluded.definition, excluded.parameters, true);
end
$$;

create function ledger_data.stop_flow(p_flow_id text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    update ledger_data.flows set is_running = false where tenant_id = v_tenant and flow_id = p_flow_id;
end
$$;

-- Keeps the versions of one file in the order of sending. False while an earlier one is still to be decoded.
-- Otherwise it drops those that have failed for good, which a retry would publish over this one.
create function ledger_data.supersede_files(p_queue text, p_job_no bigint) returns boolean
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_earlier bigint[] := array(
        select earlier.job_no from ledger_data.messages this, ledger_data.messages earlier
        where this.tenant_id = v_tenant and this.queue = p_queue and this.job_no = p_job_no
            and earlier.tenant_id = v_tenant and earlier.queue = p_queue and earlier.job_no < p_job_no
            and earlier.document_ids[1] = this.document_ids[1]
    );
begin
    delete from ledger_data.jobs
    where tenant_id = v_tenant and queue = p_queue and job_no in (
        select job_no from ledger_data.jobs j
        where tenant_id = v_tenant and queue = p_queue and job_no = any(v_earlier) and ledger_data.job_state(row(j.*)) = 'failed'
        for update
    );
    return not exists (
        select from ledger_data.jobs j
        where tenant_id = v_tenant and queue = p_queue and job_no = any(v_earlier)
            and not ledger_data.is_stopped(v_tenant, j.flow_id, p_queue)
    );
end
$$;

-- Clears the calls whose callers went away. The margin lets one who is still there learn that its time ran out.
create function ledger_data.sweep_calls() returns void
language plpgsql security definer as $$
declare
    v_before timestamptz := clock_timestamp() - interval '10 seconds';
    v_tenant text;
begin
    for v_tenant in select distinct tenant_id from ledger_data.calls where expires_at < v_before loop
        delete from ledger_data.calls
        where tenant_id = v_tenant and job_no in (
            select job_no from ledger_data.calls where tenant_id = v_tenant and expires_at < v_before for update skip locked
        );
    end loop;
end
$$;

-- Lets a worker write, which its role otherwise may not: only for an instance, and within that instance's scopes.
create function ledger_data.write_for_flow(
    p_rows jsonb, p_actor text, p_recorded_at timestamptz, p_function text, p_route jsonb, p_hold_reverts boolean default false
) returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    if not exists (
        select from ledger_data.flows
        where tenant_id = v_tenant and flow_id = p_route ->> 'flow_id' and scopes::text = ledger_data.scope_set(
            nullif(current_setting('ledger.scopes'), '*')::text[]
        )::text
    ) then
        raise insufficient_privilege using message = 'A worker writes only with the tenant and scopes of an instance.';
    end if;
    case p_function
        when 'add_documents' then
            return query select * from ledger_data.add_documents(p_rows, p_actor, p_recorded_at, p_hold_reverts, p_route);
        when 'add_entities' then
            return query select * from ledger_data.add_entities(p_rows, p_actor, p_recorded_at);
        when 'append_claims' then
            return query select * from ledger_data.append_claims(
                (select jsonb_agg(item || p_route) from jsonb_array_elements(p_rows) item), p_actor, p_recorded_at
            );
    end case;
end
$$;

create function ledger_data.create_graph(p_audience_no bigint) returns text
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
declare
    v_graph text := 'ledger_graph_' || p_audience_no;
    v_label text;
begin
    if not has_database_privilege(current_database(), 'create') then
        raise insufficient_privilege using message =
            'ledger_owner may not make graphs in this database, as after a restore. '
            'Run `ledger migrate` as the database''s owner.';
    end if;
    -- After a restore, AGE's catalogue may hold the new schema's oid for a graph that is still broken.
    -- Each try draws another oid, so one try more than there are graphs is enough.
    for v_tries_left in reverse (select count(*) from ag_graph)..0 loop
        begin
            perform create_graph(v_graph);
            exit;
        exception when unique_violation then
            if v_tries_left = 0 then
                raise;
            end if;
        end;
    end loop;
    execute format('grant usage on schema %I to ledger_worker', v_graph);
    execute format('grant select on all tables in schema %I to ledger_worker', v_graph);
    foreach v_label in array ledger_data.vertex_labels() loop
        perform ledger_data.create_label(v_graph, v_label, 'v');
        execute format('create index %I on %I.%I (id)', '_id_' || v_label, v_graph, v_label);
        -- For `WHERE n.id = ...`.
        execute format(
            $ddl$create index %I on %I.%I using hash (agtype_access_operator(properties, '"id"'::agtype))$ddl$,
            '_key_' || v_label, v_graph, v_label
        );
    end loop;
    -- For `(:Entity {id: ...})` and `{name: ...}`.
    execute format('create index "_properties_Entity" on %I."Entity" using gin (properties)', v_graph);
    foreach v_label in array array[
        'CONTAINS', 'REFERENCES', 'HAS_VERSION', 'LATEST', 'SUPPORTED_BY', 'ABOUT', 'INVOLVES', 'MENTIONS', 'RELATED',
        'IN_COMMUNITY'
    ] loop
        perform ledger_data.edge_label(v_graph, v_label);
    end loop;
    return v_graph;
end
$$;

create function ledger_data.create_label(p_graph text, p_label text, p_kind text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
begin
    -- Literals, since the arguments are of type name in some versions of AGE and cstring in others.
    execute format('select ag_catalog.%I(%L, %L)', 'create_' || p_kind || 'label', p_graph, p_label);
    execute format('grant select on %I.%I to ledger_worker', p_graph, p_label);
end
$$;

-- Not with AGE's drop_graph, which fails on a graph that a restore has broken. In 1.5 it also corrupts a cache of the
-- connection, which then dies at some later statement: behind a pooler, at somebody else's.
create function ledger_data.drop_graph(p_graph text) returns void
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp set client_min_messages = warning as $$
begin
    if ledger_data.graph_state(p_graph) in ('ready', 'broken') then
        delete from ag_label where graph in (select graphid from ag_graph where name = p_graph);
        delete from ag_graph where name = p_graph;
    end if;
    if exists (select from pg_namespace where nspname = p_graph) then
        -- Any change to the schema makes AGE forget that it is a graph, whose tables it would refuse to drop.
        execute format('revoke all on schema %I from ledger_worker', p_graph);
        execute format('drop schema %I cascade', p_graph);
    end if;
end
$$;

-- The number of an edge label, which is made on first use.
create function ledger_data.edge_label(p_graph text, p_label text) returns integer
language plpgsql set search_path = pg_catalog, ag_catalog, pg_temp as $$
declare
    v_table text := format('%I.%I', p_graph, p_label);
begin
    if to_regclass(v_table) is null then
        perform ledger_data.create_label(p_graph, p_label, 'e');
        execute format('create index %I on %s (start_id, end_id)', '_from_' || _label_id(p_graph, p_label), v_table);
        execute format('create index %I on %s (end_id)', '_to_' || _label_id(p_graph, p_label), v_table);
    end if;
    return _label_id(p_graph, p_label);
end
$$;

create function ledger_data.graph_state(p_graph text) returns text
language plpgsql stable as $$
begin
    -- An administrator may have installed AGE and not let us use it. Facts must not wait for that.
    if not exists (
        select from pg_extension e join pg_class c on c.relnamespace = e.extnamespace and c.relname = 'ag_graph'
        where e.extname = 'age' and has_schema_privilege('ledger_owner', e.extnamespace, 'usage')
            and has_table_privilege('ledger_owner', c.oid, 'select')
    ) then
        return 'no AGE';
    elsif p_graph is null then
        return 'not built';
    end if;
    -- AGE's catalogue holds the schema's oid, which a restored dump does not keep.
    return case when exists (
        select from ag_catalog.ag_graph g join pg_namespace n on n.oid = g.graphid
        where g.name = p_graph::name and n.nspname = p_graph::name
    ) then 'ready' else 'broken' end;
end
$$;

-- Does a standing claim or an event of this revision mention the entity?
create function ledger_data.mentions(r ledger_data.reading, p_document_id text, p_revision_no bigint, p_entity_id text)
returns boolean
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, array[p_entity_id]);
begin
    return not exists (select from ledger_data.merged_into(r, p_entity_id)) and (exists (
        select from ledger_data.claims c, ledger_data.latest_decision(r.tenant_id, c.record_no, null) d
        where c.tenant_id = r.tenant_id and c.document_id = p_document_id and c.revision_no = p_revision_no
            and (c.subject_id = any(v_ids) or c.object_id = any(v_ids)) and c.scopes <@ r.scopes
            and d.state in ('accepted', 'outdated')
    ) or exists (
        select from ledger_data.events v
        where v.tenant_id = r.tenant_id and v.document_id = p_document_id and v.revision_no = p_revision_no
            and v.participants && v_ids and v.scopes <@ r.scopes
            and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, v.document_id, v.extractor_version))
    ));
end
$$;

-- The entity graph: one edge for each current fact between entities.
create function ledger_data.project_edges(
    a ledger_data.audiences, p_claim_nos bigint[], p_gone ledger_data.facts[], p_entities jsonb
) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    -- Above the ids that AGE gives, since a predicate may share its label with a lineage edge.
    v_base constant bigint := 2 ^ 47;
    v_stored ledger_data.facts[] := array(
        select row(f.*)::ledger_data.facts from ledger_data.facts f
        where tenant_id = a.tenant_id and audience_no = a.audience_no and fact_no = any(p_claim_nos) and label is not null
    );
    edges record;
begin
    for edges in
        select is_new, label, array_agg(v_base + fact_no) as nos,
            array_agg(_graphid(v_entity, (p_entities -> subject_id)::bigint)) as starts,
            array_agg(_graphid(v_entity, (p_entities -> object_id)::bigint)) as ends,
            array_agg(to_json(p)::text) as properties
        from (
            select false as is_new, * from unnest(p_gone)
            union all
            select true, * from unnest(v_stored)
        ) f, lateral (select claim_ids[1] as claim_id, claim_ids, support, fact_id, predicate) p
        where label is not null
        group by 1, 2
        order by 1, 2
    loop
        execute format(case when edges.is_new
            then 'insert into %I.%I select _graphid($1, n), s, e, agtype_in(p::cstring) from unnest($2, $3, $4, $5) u (n, s, e, p)'
            else 'delete from %I.%I using unnest($2, $3, $4) u (n, s, e) where start_id = s and end_id = e and id = _graphid($1, n)'
        end, a.graph_name, edges.label)
        using ledger_data.edge_label(a.graph_name, edges.label), edges.nos, edges.starts, edges.ends, edges.properties;
    end loop;
end
$$;

-- Entities and sources are in the graph while a lineage edge leads to them.
create function ledger_data.project_entities(
    r ledger_data.reading, a ledger_data.audiences, p_entities jsonb, p_sources jsonb
) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_source integer := _label_id(a.graph_name, 'Source');
    v_properties jsonb := (
        select jsonb_object_agg(key, json_strip_nulls(json_build_object(
            'id', key, 'name', coalesce(e.name, key), 'type', e.type
        ))::text)
        from jsonb_object_keys(p_entities) key left join ledger_data.entity_record(r, a.scopes, key) e on true
    );
    v_unused text[];
begin
    with touched as materialized (
        select key, vertex, exists (select from "ABOUT" where end_id = vertex offset 0)
            or exists (select from "MENTIONS" where end_id = vertex offset 0)
            or exists (select from "INVOLVES" where end_id = vertex offset 0) as is_used,
            agtype_in((v_properties ->> key)::cstring) as properties,
            (select properties from "Entity" where id = vertex) as stored
        from jsonb_each(p_entities), lateral (select _graphid(v_entity, value::bigint) as vertex) v
    ), changed as (
        delete from "Entity"
        where id = any(array(select vertex from touched where not is_used or stored <> properties))
    ), added as (
        insert into "Entity" select vertex, properties from touched
        where is_used and (stored is null or stored <> properties)
    )
    select array(select key from touched where not is_used) into v_unused;
    delete from ledger_data.vertices
    where tenant_id = a.tenant_id and audience_no = a.audience_no and label = 'Entity' and id = any(v_unused);

    with touched as materialized (
        select key, vertex, exists (select from "SUPPORTED_BY" where end_id = vertex offset 0) as is_used
        from jsonb_each(p_sources), lateral (select _graphid(v_source, value::bigint) as vertex) v
    ), unused as (
        delete from "Source" where id = any(array(select vertex from touched where not is_used))
    ), added as (
        insert into "Source" select vertex, agtype_in(json_build_object('id', key)::text::cstring) from touched
        where is_used and not exists (select from "Source" where id = vertex)
    )
    select array(select key from touched where not is_used) into v_unused;
    delete from ledger_data.vertices
    where tenant_id = a.tenant_id and audience_no = a.audience_no and label = 'Source' and id = any(v_unused);
end
$$;

-- Episodes, events and mentions. Claims that belong to no recorded event hang on an event of type `publication`,
-- which takes its revision's number. An episode is in the graph while it contains an event.
create function ledger_data.project_episodes(
    r ledger_data.reading, a ledger_data.audiences, p_claims ledger_data.claims[], p_standing bigint[],
    p_events ledger_data.events[], p_entities jsonb
) returns void
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_event integer := _label_id(a.graph_name, 'Event');
    v_episode integer := _label_id(a.graph_name, 'Episode');
    v_revision_nos bigint[] := array(
        select revision_no from unnest(p_claims) union select revision_no from unnest(p_events)
    );
    v_standing int8multirange := ledger_data.number_set(p_standing);
begin
    with events as (
        delete from "Event" where id = any(array(
            select _graphid(v_event, n) from unnest(v_revision_nos) n
            union all select _graphid(v_event, record_no) from unnest(p_events)
        ))
        returning id
    ), involves as (
        delete from "INVOLVES" where start_id = any(array(select id from events))
    ), contains as (
        delete from "CONTAINS" where end_id = any(array(select id from events))
    )
    delete from "Episode" where id = any(array(select _graphid(v_episode, n) from unnest(v_revision_nos) n));

    with touched as materialized (
        select record_no, revision_no, event_id, type, time,
            array(select distinct c.id from unnest(participants) participant, ledger_data.canonical(r, participant) c) as entity_ids,
            not exists (select from ledger_data.origin_withdrawal(a.tenant_id, document_id, extractor_version)) as is_recorded
        from unnest(p_events)
        union all
        select v.record_no, v.record_no, ledger_data.episode_id(v.document_id, v.revision), 'publication',
            (select min(published_at) from ledger_data.publications where tenant_id = a.tenant_id and revision_no = v.record_no),
            '{}', false
        from ledger_data.revisions v where v.tenant_id = a.tenant_id and v.record_no = any(v_revision_nos)
    ), events as materialized (
        select _graphid(v_event, record_no) as id, * from touched
        where is_recorded or exists (select from "REFERENCES" where start_id = _graphid(v_event, record_no) offset 0)
    ), new_events as (
        insert into "Event"
        select id, agtype_in(json_strip_nulls(json_build_object('id', event_id, 'type', type, 'time', time))::text::cstring) from events
    ), involves as (
        insert into "INVOLVES" (start_id, end_id)
        select id, _graphid(v_entity, (p_entities -> entity_id)::bigint) from events, unnest(entity_ids) entity_id
    )
    insert into "CONTAINS" (start_id, end_id) select _graphid(v_episode, revision_no), id from events;

    with revisions as materialized (
        select record_no, document_id, revision from ledger_data.revisions
        where tenant_id = a.tenant_id and record_no = any(v_revision_nos)
    )
    insert into "Episode"
    select _graphid(v_episode, v.record_no), agtype_in(json_build_object(
        'id', ledger_data.episode_id(v.document_id, v.revision), 'document_id', v.document_id, 'revision', v.revision
    )::text::cstring)
    from revisions v
    where exists (select from "CONTAINS" where start_id = _graphid(v_episode, v.record_no) offset 0);

    with mentions as materialized (
        select revision_no, (p_entities -> ever.id)::bigint as vertex_no,
            -- A mention that these claims no longer make may still be made by others.
            bool_or(stands and ever.id = c.id) or ledger_data.mentions(r, document_id, revision_no, ever.id) as is_wanted
        from (
            select document_id, revision_no, unnest(array[subject_id, object_id]) as id, v_standing @> record_no as stands
            from unnest(p_claims)
            union
            select document_id, revision_no, unnest(participants), false from unnest(p_events)
        ) m, ledger_data.canonical(r, m.id) c, ledger_data.ever_known_as(r, m.id) ever
        where m.id is not null
        group by document_id, revision_no, ever.id
    ), pairs as (
        select _graphid(v_episode, revision_no) as episode, _graphid(v_entity, vertex_no) as entity, is_wanted from mentions
    ), unwanted as (
        delete from "MENTIONS" using pairs where not is_wanted and start_id = episode and end_id = entity
    )
    insert into "MENTIONS" (start_id, end_id)
    select episode, entity from pairs
    where is_wanted and not exists (select from "MENTIONS" where start_id = episode and end_id = entity offset 0);
end
$$;

-- Replaces the part of a graph that rests on these claims and other records, from the stored facts.
-- It writes AGE's label tables directly, which is a hundred times faster than MERGE. Vertices take the numbers of the
-- rows that they stand for. With the graph on the search path, the functions below name its tables in plain SQL.
create function ledger_data.project_graph(
    r ledger_data.reading, a ledger_data.audiences, p_claim_nos bigint[], p_record_nos bigint[],
    p_gone ledger_data.facts[], p_versions ledger_data.projected_version[]
) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    v_claims ledger_data.claims[] := array(
        select row(c.*)::ledger_data.claims from ledger_data.claims c
        where tenant_id = a.tenant_id and record_no = any(p_claim_nos) and scopes <@ a.scopes
    );
    v_events ledger_data.events[] := array(
        select touched::ledger_data.events from (
            select * from ledger_data.events where tenant_id = a.tenant_id and record_no = any(p_record_nos)
            union
            select * from ledger_data.events
            where tenant_id = a.tenant_id
                and event_id = any(array(select event_id from unnest(v_claims) where event_id is not null))
        ) touched
        where scopes <@ a.scopes
    );
    v_entity_ids text[] := array(
        select distinct ever.id from (
            select unnest(array[subject_id, object_id]) from unnest(v_claims)
            union select unnest(array[subject_id, object_id]) from unnest(p_gone)
            union select unnest(participants) from unnest(v_events)
            union select entity_id from ledger_data.entities where tenant_id = a.tenant_id and record_no = any(p_record_nos)
        ) mentioned (id), ledger_data.ever_known_as(r, mentioned.id) ever
        where mentioned.id is not null
    );
    v_entities jsonb := ledger_data.vertex_numbers(a, 'Entity', v_entity_ids);
    v_sources jsonb := ledger_data.vertex_numbers(a, 'Source', array(select distinct source_id from unnest(v_claims)));
    v_standing bigint[];
begin
    perform set_config('search_path', format('pg_catalog, %I, ag_catalog, pg_temp', a.graph_name), true);
    perform ledger_data.project_edges(a, p_claim_nos, p_gone, v_entities);
    v_standing := ledger_data.project_lineage(r, a, p_claim_nos, p_versions, v_entities, v_sources);
    perform ledger_data.project_episodes(r, a, v_claims, v_standing, v_events, v_entities);
    perform ledger_data.project_entities(r, a, v_entities, v_sources);
    perform ledger_data.project_members(a, v_entities);
end
$$;

-- Facts, their versions, and the edges to and from them. Returns the numbers of the claims that stand.
create function ledger_data.project_lineage(
    r ledger_data.reading, a ledger_data.audiences, p_claim_nos bigint[], p_versions ledger_data.projected_version[],
    p_entities jsonb, p_sources jsonb
) returns bigint[]
language plpgsql as $$
declare
    v_entity integer := _label_id(a.graph_name, 'Entity');
    v_source integer := _label_id(a.graph_name, 'Source');
    v_event integer := _label_id(a.graph_name, 'Event');
    v_fact integer := _label_id(a.graph_name, 'Fact');
    v_version integer := _label_id(a.graph_name, 'FactVersion');
    v_has_version integer := _label_id(a.graph_name, 'HAS_VERSION');
    v_latest integer := _label_id(a.graph_name, 'LATEST');
    v_supported_by integer := _label_id(a.graph_name, 'SUPPORTED_BY');
    v_about integer := _label_id(a.graph_name, 'ABOUT');
    v_references integer := _label_id(a.graph_name, 'REFERENCES');
    v_standing bigint[];
begin
    with facts as (
        delete from "Fact" where id = any(array(select _graphid(v_fact, n) from unnest(p_claim_nos) n)) returning id
    ), versions as (
        delete from "FactVersion" where id = any(array(select _graphid(v_version, n) from unnest(p_claim_nos) n))
        returning id
    ), has_version as (
        delete from "HAS_VERSION"
        where start_id = any(array(select id from facts)) or end_id = any(array(select id from versions))
    ), latest as (
        delete from "LATEST"
        where start_id = any(array(select id from facts)) or end_id = any(array(select id from versions))
    ), about as (
        delete from "ABOUT" where start_id = any(array(select id from facts))
    ), supported_by as (
        delete from "SUPPORTED_BY" where start_id = any(array(select id from versions))
    )
    delete from "REFERENCES" where end_id = any(array(select id from facts));

    with facts as materialized (
        select fact_no, fact_id, subject_id, predicate from ledger_data.facts
        where tenant_id = a.tenant_id and audience_no = a.audience_no and fact_no = any(p_claim_nos)
    ), versions as materialized (
        select * from unnest(p_versions)
    ), standing as materialized (
        select v.fact_no, v.version_no, c.*
        from versions v, lateral (
            select c.record_no, coalesce(s.id, c.subject_id) as subject_id, coalesce(o.id, c.object_id) as object_id,
                c.source_id, coalesce((
                    select record_no from ledger_data.events
                    where c.event_id is not null and tenant_id = a.tenant_id and event_id = c.event_id and scopes <@ c.scopes
                ), c.revision_no) as event_no
            from ledger_data.claims c
            left join ledger_data.merged_into(r, c.subject_id) s on true
            left join ledger_data.merged_into(r, c.object_id) o on true
            where c.tenant_id = a.tenant_id and c.record_no = any(v.claim_nos) offset 0
        ) c
    ), new_facts as (
        insert into "Fact"
        -- From a row, since json_build_object looks up the type of every key as well.
        select _graphid(v_fact, fact_no), agtype_in(to_json(p)::text::cstring)
        from facts, lateral (select fact_id as id, subject_id, predicate) p
    ), new_versions as (
        insert into "FactVersion"
        select _graphid(v_version, version_no), agtype_in(json_strip_nulls(to_json(p))::text::cstring)
        from versions, lateral (
            select version_id as id, object_id,
                -- AGE's integers have 64 bits; with an exponent it reads a float.
                case when jsonb_typeof(value) = 'number' and value::text ~ '^-?\d{19,}$'
                    then (value::text || 'e0')::json else value::json end as value,
                valid_from, valid_to, scopes, status, confidence, ttl_days, claim_ids
        ) p
    ), has_version as (
        insert into "HAS_VERSION"
        select _graphid(v_has_version, version_no), _graphid(v_fact, fact_no), _graphid(v_version, version_no) from versions
    ), latest as (
        insert into "LATEST"
        select _graphid(v_latest, version_no), _graphid(v_fact, fact_no), _graphid(v_version, version_no) from versions
        where is_latest
    ), supported_by as (
        -- Edges take the number of a claim that makes them, which is quicker than AGE's own sequence. Between the
        -- jobs of one unmerge two edges may share it, and AGE 1.5 does not mind.
        insert into "SUPPORTED_BY"
        select _graphid(v_supported_by, min(record_no)), _graphid(v_version, version_no),
            _graphid(v_source, (p_sources -> source_id)::bigint)
        from standing group by version_no, source_id
    ), about as (
        insert into "ABOUT"
        select _graphid(v_about, min(2 * record_no + side)), _graphid(v_fact, fact_no),
            _graphid(v_entity, (p_entities -> id)::bigint)
        from (
            select fact_no, record_no, subject_id as id, 0 as side from standing
            union all
            select fact_no, record_no, object_id, 1 from standing where object_id is not null
        ) ends
        group by fact_no, id
    ), refers as (
        insert into "REFERENCES"
        select _graphid(v_references, min(record_no)), _graphid(v_event, event_no), _graphid(v_fact, fact_no)
        from standing group by fact_no, event_no
    )
    select array_agg(record_no) into v_standing from standing;
    return v_standing;
end
$$;

create function ledger_data.vertex_labels() returns text[]
language sql immutable as $$
    select array['Entity', 'Source', 'Episode', 'Event', 'Fact', 'FactVersion', 'Community']
$$;

-- A map from each id to the number of its vertex.
create function ledger_data.vertex_numbers(a ledger_data.audiences, p_label text, p_ids text[]) returns jsonb
language plpgsql as $$
begin
    insert into ledger_data.vertices (tenant_id, audience_no, label, id)
    select a.tenant_id, a.audience_no, p_label, unnest(p_ids)
    on conflict do nothing;
    return (
        select coalesce(jsonb_object_agg(id, vertex_no), '{}') from ledger_data.vertices
        where tenant_id = a.tenant_id and audience_no = a.audience_no and label = p_label and id = any(p_ids)
    );
end
$$;

-- Analyses the tables that have grown tenfold. A load outruns autovacuum, and a plan made for an empty table
-- cannot tell one tenant-leading index from another.
create function ledger_data.analyse_grown_tables() returns void
language plpgsql set default_statistics_target = 5 as $$
declare
    v_table regclass;
begin
    for v_table in
        select oid from pg_class
        where relnamespace = 'ledger_data'::regnamespace and relkind = 'r'
            and (pg_relation_size(oid) / current_setting('block_size')::integer > 10 * relpages
                -- An analysis during a load finds pages, but no committed rows, and reports the table as empty.
                or relpages > 4 and reltuples < relpages)
    loop
        execute format('analyze (skip_locked) %s', v_table);
    end loop;
end
$$;

-- Returns the last number given out, as soon as that is past p_seen or else after p_seconds. Every write draws one.
-- LISTEN would be state on a connection, and NOTIFY makes all committing writers queue for one lock.
create function ledger_data.await_writes(p_seen bigint, p_seconds float8) returns bigint
language plpgsql security definer as $$
declare
    v_until timestamptz := clock_timestamp() + p_seconds * interval '1 second';
    v_last bigint;
begin
    loop
        -- First, so that a long write, which draws numbers all the time, does not make the caller spin.
        perform pg_sleep(0.005);
        select last_value into v_last from ledger_data.numbers;
        exit when v_last <> p_seen or clock_timestamp() >= v_until;
    end loop;
    return v_last;
end
$$;

create function ledger_data.enqueue(
    p_tenant text, p_queue text, p_record_nos bigint[], p_entry_no bigint default null,
    p_audience_no bigint default null, p_size integer default 5000, p_settings jsonb default null,
    p_flow_id text default 'default'
) returns void
language plpgsql as $$
begin
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size, entry_no, audience_no, settings, flow_id)
    select p_tenant, p_queue, p_record_nos[first:first + p_size - 1],
        least(p_size, cardinality(p_record_nos) - first + 1), case when cardinality(p_record_nos) <= p_size then p_entry_no end,
        p_audience_no, p_settings, p_flow_id
    from generate_series(1, cardinality(p_record_nos), p_size) first;
end
$$;

-- Each tenant's and instance's queues that hold any job, found by skipping through the index, however many they hold.
create function ledger_data.filled_queues() returns table (tenant_id text, queue text, flow_id text)
language sql stable as $$
    with recursive filled as (
        (select tenant_id, queue, flow_id from ledger_data.jobs order by 1, 2, 3 limit 1)
        union all
        select next.* from filled, lateral (
            select tenant_id, queue, flow_id from ledger_data.jobs
            where (tenant_id, queue, flow_id) > (filled.tenant_id, filled.queue, filled.flow_id) order by 1, 2, 3 limit 1
        ) next
    )
    select * from filled
$$;

-- Call it first in the transaction that writes the result. False if another worker has taken over: then roll back.
create function ledger_data.finish_jobs(p_queue text, p_job_nos bigint[], p_attempt integer) returns boolean
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_count integer;
begin
    delete from ledger_data.jobs
    where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt;
    get diagnostics v_count = row_count;
    return v_count = cardinality(p_job_nos);
end
$$;

-- The oldest and the newest job of one of the caller's queues, and whether the oldest has failed for good.
create function ledger_data.job_span(p_queue text, out first_no bigint, out last_no bigint, out has_failed boolean)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    select job_no, ledger_data.job_state(row(j.*)) = 'failed' into first_no, has_failed from ledger_data.jobs j
    where tenant_id = v_tenant and queue = p_queue and flow_id = 'default' order by job_no limit 1;
    select max(job_no) into last_no from ledger_data.jobs
    where tenant_id = v_tenant and queue = p_queue and flow_id = 'default';
end
$$;

create function ledger_data.job_state(j ledger_data.jobs) returns text
language sql stable as $$
    select case
        when j.leased_at is not null and j.run_after > statement_timestamp() then 'running'
        when j.attempts >= ledger_data.max_attempts() then 'failed'
        when j.last_error is not null and j.leased_at is null then 'failing'
        else 'waiting'
    end
$$;

create function ledger_data.max_attempts() returns integer
language sql immutable as $$
    select 8
$$;

-- The state of the queues in every tenant.
create function ledger_data.queues()
returns table (
    tenant_id text, queue text, flow_id text, is_stopped boolean, records bigint, jobs bigint, active_jobs bigint,
    running_jobs bigint, failing_jobs bigint, failed_jobs bigint, lag_seconds float8, last_error text
)
language plpgsql stable security definer as $$
begin
    return query
    select j.tenant_id, j.queue, j.flow_id, ledger_data.is_stopped(j.tenant_id, j.flow_id, j.queue), sum(j.size), count(*),
        count(*) filter (where s.state in ('waiting', 'running')),
        count(*) filter (where s.state = 'running'),
        count(*) filter (where s.state <> 'failed' and j.last_error is not null),
        count(*) filter (where s.state = 'failed'),
        date_part('epoch', statement_timestamp() - min(j.created_at)),
        max(coalesce(j.last_error, case when s.state = 'failed' then 'Its worker stopped without a word.' end))
    from ledger_data.jobs j, lateral (select ledger_data.job_state(row(j.*)) as state) s
    group by 1, 2, 3
    order by 1, 2, 3;
end
$$;

-- The queues that have a job to take. It is all that an idle worker asks.
create function ledger_data.ready_queues(p_only_tenant text) returns table (tenant_id text, queue text, flow_id text)
language plpgsql security definer as $$
begin
    -- Citus cannot skip through an index from one shard to the next, so there each node reads its jobs.
    if ledger_data.is_distributed() then
        return query
        select q.* from (
            select distinct j.tenant_id, j.queue, j.flow_id from ledger_data.jobs j
            where (p_only_tenant is null or j.tenant_id = p_only_tenant)
                and j.run_after <= clock_timestamp() and j.attempts < ledger_data.max_attempts()
        ) q
        where not ledger_data.is_stopped(q.tenant_id, q.flow_id, q.queue)
        order by 1, 2, 3;
        return;
    end if;
    return query
    select q.* from ledger_data.filled_queues() q
    where q.tenant_id = coalesce(p_only_tenant, q.tenant_id) and not ledger_data.is_stopped(q.tenant_id, q.flow_id, q.queue)
        and exists (
            select from ledger_data.jobs j
            where j.tenant_id = q.tenant_id and j.queue = q.queue and j.flow_id = q.flow_id
                and j.run_after <= clock_timestamp() and j.attempts < ledger_data.max_attempts()
            offset 0
        );
end
$$;

create function ledger_data.refresh_statistics(p_tenant text) returns void
language plpgsql security definer as $$
begin
    -- On Citus, naming the tenant takes the call to the node that has its rows.
    perform ledger_data.analyse_grown_tables() from (select count(*) from ledger_data.locks where tenant_id = p_tenant) there;
end
$$;

-- Gives jobs back: with an error, to be tried after a growing pause; without one, as if never taken.
-- A final error is one that trying again would only repeat, at a price.
create function ledger_data.release_jobs(
    p_queue text, p_job_nos bigint[], p_attempt integer, p_error text, p_is_final boolean default false
) returns void
language plpgsql security definer set lock_timeout = 0 as $$
declare
    v_tenant text := ledger.tenant();
    v_erased_at timestamptz;
    v_now timestamptz;
begin
    -- An error can quote text that was erased while the job ran. An erasure that is under way holds this lock.
    if p_error is not null then
        perform ledger_data.take_lock(v_tenant, 'embed');
        select max(recorded_at) into v_erased_at from ledger_data.withdrawals where tenant_id = v_tenant and action = 'erase';
    end if;
    v_now := clock_timestamp();
    update ledger_data.jobs set
        attempts = case when p_is_final then ledger_data.max_attempts() else attempts - (p_error is null)::integer end,
        run_after = v_now + case when p_error is null then 0 else 2 ^ attempts end * interval '1 second',
        last_error = case
            when p_error is null then last_error
            when v_erased_at > leased_at then 'The error was removed by an erasure.'
            else left(p_error, 1000)
        end,
        leased_at = null
    where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt;
end
$$;

-- A job whose result is being written is locked, and needs no lease.
create function ledger_data.renew_leases(p_queue text, p_job_nos bigint[], p_attempt integer, p_lease interval)
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_until timestamptz := clock_timestamp() + p_lease;
begin
    update ledger_data.jobs set run_after = v_until
    where tenant_id = v_tenant and queue = p_queue and job_no in (
        select job_no from ledger_data.jobs
        where tenant_id = v_tenant and queue = p_queue and job_no = any(p_job_nos) and attempts = p_attempt
            and leased_at is not null
        for update skip locked
    );
end
$$;

-- Gives failed and failing jobs, of one tenant or, with a null, of all, all their attempts again.
create function ledger_data.retry_jobs(p_tenant text default null) returns integer
language plpgsql security definer as $$
declare
    v_tenant text;
    v_job_nos int8multirange;
    v_count integer;
    v_total integer := 0;
begin
    for v_tenant in
        select distinct tenant_id from ledger_data.jobs where (p_tenant is null or tenant_id = p_tenant) and attempts > 0
    loop
        v_job_nos := ledger_data.number_set(array(
            select job_no from ledger_data.jobs j
            where tenant_id = v_tenant and ledger_data.job_state(row(j.*)) in ('failing', 'failed')
            for update skip locked
        ));
        update ledger_data.jobs set attempts = 0, run_after = '-infinity', last_error = null, leased_at = null
        where tenant_id = v_tenant and v_job_nos @> job_no;
        get diagnostics v_count = row_count;
        v_total := v_total + v_count;
    end loop;
    return v_total;
end
$$;

-- Leases the oldest job in a queue, and with it other small ones, up to p_size records.
-- The attempt is counted here, so a job that kills its worker still runs out of attempts. A job that has
-- been tried runs alone, so that it does not take others down with it.
create function ledger_data.take_jobs(p_tenant text, p_queue text, p_flow_id text, p_size integer, p_lease interval)
returns table (job_nos bigint[], attempt integer, record_nos bigint[], audience_no bigint, settings jsonb)
language plpgsql security definer as $$
#variable_conflict use_column
declare
    v_now timestamptz := clock_timestamp();
    v_first ledger_data.jobs;
    v_job_nos bigint[];
begin
    select * into v_first from ledger_data.jobs
    where tenant_id = p_tenant and queue = p_queue and flow_id = p_flow_id and run_after <= v_now
        and attempts < ledger_data.max_attempts() and not ledger_data.is_stopped(p_tenant, p_flow_id, p_queue)
    order by job_no limit 1 for update skip locked;
    if not found then
        return;
    end if;
    v_job_nos := v_first.job_no || array(
        select job_no from (
            select job_no, sum(size) over (order by job_no) as total from (
                select job_no, size from ledger_data.jobs
                where tenant_id = p_tenant and queue = p_queue and flow_id = p_flow_id and job_no > v_first.job_no
                    and attempts = 0 and v_first.attempts = 0 and run_after <= v_now
                    and (audience_no, settings) is not distinct from (v_first.audience_no, v_first.settings)
                order by job_no limit greatest(p_size - v_first.size, 0) for update skip locked
            ) free
        ) counted
        where total <= p_size - v_first.size
    );
    return query
    with leased as (
        update ledger_data.jobs set attempts = attempts + 1, run_after = v_now + p_lease, leased_at = v_now
        where tenant_id = p_tenant and queue = p_queue and job_no = any(v_job_nos)
        returning record_nos
    )
    select v_job_nos, v_first.attempts + 1, array(select distinct unnest(record_nos) from leased),
        v_first.audience_no, v_first.settings;
end
$$;

create function ledger_data.tenants() returns setof text
language plpgsql stable security definer as $$
begin
    -- A tenant that has a log has the row of its `seal` lock.
    return query select tenant_id from ledger_data.locks union select tenant_id from ledger_data.pending order by 1;
end
$$;

create function ledger_data.unsealed_tenants() returns setof text
language plpgsql stable security definer as $$
begin
    return query select distinct tenant_id from ledger_data.pending;
end
$$;

-- A record can be deleted only once an audit record names it.
create function ledger_data.allow_only_erasure() returns trigger
language plpgsql as $$
begin
    if (select erased @> old.record_no from ledger_data.withdrawals
        where tenant_id = old.tenant_id and action = 'erase' order by entry_no desc limit 1) then
        return old;
    end if;
    raise insufficient_privilege using
        message = format('The ledger is append-only: DELETE on %s is refused.', tg_table_name),
        hint = 'Retract a record to withdraw it, or erase a document to destroy it.';
end
$$;

-- Compares the log's positions after p_after, up to p_until, with their records. Returns the first fault, if any.
create function ledger_data.check_log(p_after bigint, p_until bigint)
returns table ("position" bigint, kind text, id text, problem text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    with erasures as materialized (
        select coalesce(range_agg(erased), '{}') as erased from ledger_data.withdrawals
        where tenant_id = v_tenant and action = 'erase'
    )
    select * from (
        select n, l.kind, ledger_data.record_name(r.body),
            case
                when l.kind is null then 'its row of the log is missing'
                when r.body is null and not (select erased from erasures) @> l.record_no
                    then 'it was deleted, and no erasure names it'
                when r.body is null then null
                when ledger_data.record_digest(r.body) <> l.digest then 'it was changed after it was logged'
                when l.known_at is distinct from (
                    select s.known_at from ledger_data.seals s where s.tenant_id = v_tenant and s.entry_no = r.entry_no
                ) then 'its ledger time was changed'
                when l.kind = 'revision' and not (
                    select v.revision = 'sha256:' || encode(sha256(v.body), 'hex') from ledger_data.revisions v
                    where v.tenant_id = v_tenant and v.record_no = l.record_no
                ) then 'its text does not match its digest'
                when l.kind = 'revision' and not (
                    select v.marks = ledger_data.marks(v.body) from ledger_data.revisions v
                    where v.tenant_id = v_tenant and v.record_no = l.record_no
                ) then 'its index of characters was changed'
                when l.kind = 'claim' and not exists (
                    select from ledger_data.claims c
                    join ledger_data.revisions v on v.tenant_id = c.tenant_id and v.record_no = c.revision_no
                    where c.tenant_id = v_tenant and c.record_no = l.record_no and v.revision = c.revision
                        and v.length >= c.span_end
                    offset 0
                ) then 'its span is not inside a stored revision'
            end as problem
        from generate_series(p_after + 1, p_until) n
        left join lateral (
            select * from ledger_data.log l where l.tenant_id = v_tenant and l.position = n offset 0
        ) l on true
        left join lateral (
            select r.entry_no, r.body from ledger_data.records(v_tenant) r
            where r.kind = l.kind and r.record_no = l.record_no offset 0
        ) r on true
    ) checked
    where checked.problem is not null
    order by 1
    limit 1;
end
$$;

-- The first record that the log does not hold and that is not waiting for its seal: one slipped in from outside.
create function ledger_data.check_unlogged()
returns table ("position" bigint, kind text, id text, problem text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    with waiting as materialized (
        -- An entry that is both pending and sealed was put back to hide a forgery.
        select ledger_data.number_set(array_agg(p.entry_no)) as entry_nos from ledger_data.pending p
        where p.tenant_id = v_tenant
            and not exists (select from ledger_data.seals s where s.tenant_id = v_tenant and s.entry_no = p.entry_no)
    )
    select null::bigint, stray.kind, ledger_data.record_name(r.body), 'it is not in the log'
    from (
        select * from (
            select r.kind, r.record_no from ledger_data.records(v_tenant) r where not (select entry_nos from waiting) @> r.entry_no
            except all
            select l.kind, l.record_no from ledger_data.log l where l.tenant_id = v_tenant
        ) strays
        order by strays.record_no
        limit 1
    ) stray,
        lateral (
            select r.body from ledger_data.records(v_tenant) r
            where r.kind = stray.kind and r.record_no = stray.record_no limit 1
        ) r;
end
$$;

-- For a query that needs a number in more than one place. On Citus, a nextval inside it would run on the node.
create function ledger_data.draw_numbers(p_count integer) returns bigint[]
language plpgsql as $$
begin
    return array(select nextval('ledger_data.numbers') from generate_series(1, p_count));
end
$$;

create function ledger.feed(after bigint default 0, max_rows integer default 1000)
returns table ("position" bigint, known_at timestamptz, kind text, record jsonb)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select l.position, l.known_at, l.kind, ledger_data.public_body(r.body)
    from ledger_data.log l,
        lateral (
            select r.scopes, r.body from ledger_data.records(v_tenant) r
            where r.kind = l.kind and r.record_no = l.record_no offset 0
        ) r
    where l.tenant_id = v_tenant and l.position > after and r.scopes <@ v_scopes
    order by l.position
    limit max_rows;
end
$$;
comment on function ledger.feed is
    'The records after a position, in order. Pass the last position that you saw to resume: nothing is missed.';

-- True, or an error. On a Citus node these come from the owner's role, and not from function_settings.sql.
create function ledger_data.has_digest_settings() returns boolean
language plpgsql stable as $$
begin
    if current_setting('timezone') <> 'UTC' or current_setting('extra_float_digits')::integer < 1
        or current_setting('bytea_output') <> 'hex' then
        raise sqlstate 'LG004' using message = 'A node lacks the settings of ledger_owner. Run `ledger distribute` again.';
    end if;
    return true;
end
$$;

-- A page of the log as Merkle leaves: each record's salted digest, after its ledger time.
create function ledger_data.leaves(p_after bigint, p_limit integer)
returns table ("position" bigint, record_no bigint, leaf bytea)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select l.position, l.record_no, int8send((extract(epoch from l.known_at) * 1000000)::bigint) || l.digest
    from ledger_data.log l
    where l.tenant_id = v_tenant and l.position > p_after
    order by l.position
    limit p_limit;
end
$$;

-- The exact text that the log hashed for a claim.
create function ledger_data.logged_claim(p_claim_id text) returns table (record_no bigint, body text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_claim_no bigint := (ledger_data.targeted_claims(v_tenant, ledger.scopes(), 'claim', p_claim_id))[1];
begin
    return query
    select r.record_no, r.body::text from ledger_data.records(v_tenant) r where r.record_no = v_claim_no;
end
$$;

-- Numbers as ranges: small where they run on, and searched by bisection where `= any` would scan.
create function ledger_data.number_set(p_numbers bigint[]) returns int8multirange
language plpgsql immutable as $$
begin
    return (select coalesce(range_agg(int8range(n, n + 1)), '{}') from unnest(p_numbers) n);
end
$$;

-- Where a lock orders the records, open the entry after taking it: "latest" goes by entry number.
create function ledger_data.open_entry(p_tenant text, p_actor text, p_recorded_at timestamptz default null)
returns ledger_data.entry
language plpgsql as $$
declare
    v_entry_no bigint := nextval('ledger_data.numbers');
begin
    insert into ledger_data.pending values (p_tenant, v_entry_no);
    return (p_tenant, v_entry_no, least(p_recorded_at, clock_timestamp()), ledger_data.acting_role(), p_actor);
end
$$;

-- A record's body without its bookkeeping.
create function ledger_data.public_body(p_body json) returns jsonb
language sql immutable as $$
    select p_body::jsonb - array[
        'entry_no', 'record_no', 'salt', 'content', 'value_key', 'claim_no', 'revision_no', 'revision_length',
        'vocabulary_no', 'erased'
    ]
$$;

create function ledger_data.record_digest(p_body json) returns bytea
language sql stable as $$
    select sha256(convert_to(p_body::text, 'UTF8'))
$$;

-- The id by which a user knows a record.
create function ledger_data.record_name(p_body json) returns text
language sql immutable as $$
    select coalesce(
        p_body ->> 'claim_id', p_body ->> 'entity_id', p_body ->> 'event_id', p_body ->> 'document_id',
        p_body ->> 'source_id', p_body ->> 'target', p_body ->> 'version_id', p_body ->> 'version',
        p_body ->> 'spelling'
    )
$$;

-- Every ledger record of a tenant, with the body that the log hashes: its row as JSON.
-- A body must never change. So a migration that adds a column must leave it out here wherever it is null, and
-- callers fix the settings that shape JSON (see function_settings.sql).
create function ledger_data.records(p_tenant text)
returns table (kind text, record_no bigint, entry_no bigint, scopes text[], body json)
language sql stable as $$
    select kind, record_no, entry_no, scopes, body
    from (
        select 'claim' as kind, tenant_id, record_no, entry_no, scopes, to_json(t) as body from ledger_data.claims t
        union all select 'decision', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.decisions t
        union all select 'review', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.reviews t
        union all select 'withdrawal', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.withdrawals t
        union all select 'transition', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.transitions t
        union all select 'weight', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.weights t
        union all select 'document', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.documents t
        union all select 'publication', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.publications t
        union all select 'event', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.events t
        union all select 'entity', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.entities t
        union all select 'merge', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.merges t
        union all select 'identity', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.identities t
        union all select 'vocabulary', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.vocabularies t
        union all select 'predicate', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.predicates t
        union all select 'extractor', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.extractors t
        union all select 'extraction', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.extractions t
        union all
        select 'support_check', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.support_checks t
        union all
        select 'document_details', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.document_details t
        union all
        -- The text is covered by its digest, `revision`.
        select 'revision', tenant_id, record_no, entry_no, scopes, to_json(t) from (
            select tenant_id, entry_no, recorded_at, role, actor, scopes, record_no, salt, document_id, revision, length,
                page_starts
            from ledger_data.revisions
        ) t
    ) records
    where tenant_id = p_tenant
$$;

create function ledger_data.refuse_change() returns trigger
language plpgsql as $$
begin
    raise insufficient_privilege using
        message = format('The ledger is append-only: %s on %s is refused.', tg_op, tg_table_name),
        hint = 'Retract a record to withdraw it, or erase a document to destroy it.';
end
$$;

-- Returns once no record can be given a ledger time at or before p_known_at, or refuses. It leaves nothing written.
create function ledger_data.require_settled(p_known_at timestamptz) returns void
language plpgsql security definer as $$
begin
    if p_known_at is null or ledger.tenant() is null or p_known_at <= ledger.settled_at() then
        return;
    end if;
    -- A caller's clock may run a little ahead of ours.
    if p_known_at > clock_timestamp() + interval '1 second' then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is in the future, so its answer could still change. Leave it out to read the present.',
            p_known_at
        );
    end if;
    if current_setting('transaction_read_only')::boolean
        or current_setting('transaction_isolation') <> 'read committed' then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is after the latest record (%s), and only a read-write, read-committed transaction can '
            'settle that. Use ledger.settled_at() or an earlier time.',
            p_known_at, coalesce(ledger.settled_at()::text, 'there is none')
        );
    end if;
    if ledger_data.is_on_node() then
        raise sqlstate 'LG003' using message = format(
            'known_at %s is not settled yet, and Citus cannot settle it in a query that also reads a view. '
            'Use ledger.settled_at() or an earlier time.', p_known_at
        );
    end if;
    while clock_timestamp() <= p_known_at loop
        perform pg_sleep_until(p_known_at);
    end loop;
    -- Wait out a seal that is under way; any later one reads a later clock. Rolling back frees the lock at once.
    begin
        perform ledger_data.take_lock(ledger.tenant(), 'seal');
        raise sqlstate 'LG000';
    exception when sqlstate 'LG000' then
        return;
    end;
end
$$;

-- Gives all committed, pending entries one ledger time, and their records the next positions in the log.
create function ledger_data.seal() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_entry_nos bigint[];
    v_first bigint;
    v_position bigint;
    v_known_at timestamptz;
begin
    -- On a replica or a worker node, what is pending is the primary's or the coordinator's to seal.
    -- The two tests stay apart: beside the query, Citus would ask the first of the node.
    if pg_is_in_recovery() or ledger_data.is_on_node() then
        return;
    elsif not exists (select from ledger_data.pending where tenant_id = v_tenant) then
        return;
    end if;
    perform ledger_data.take_lock(v_tenant, 'seal');
    with taken as (delete from ledger_data.pending where tenant_id = v_tenant returning entry_no)
    select array_agg(entry_no), min(entry_no) into v_entry_nos, v_first from taken;

    select position, known_at into v_position, v_known_at
    from ledger_data.log where tenant_id = v_tenant order by position desc limit 1;
    -- Read after the entries are taken, so it follows their commits; and never backwards, whatever the clock does.
    v_known_at := greatest(clock_timestamp(), v_known_at + interval '1 microsecond');

    with logged as (
        insert into ledger_data.log
        with sealed as materialized (
            select record_no, entry_no, kind, ledger_data.record_digest(body) as digest
            from ledger_data.records(v_tenant)
            where record_no > v_first and entry_no <@ (select ledger_data.number_set(v_entry_nos))
                and (select ledger_data.has_digest_settings())
        )
        select v_tenant, coalesce(v_position, 0) + row_number() over (order by record_no), v_known_at, sealed.* from sealed
        returning entry_no
    )
    select array_agg(distinct entry_no) into v_entry_nos from logged;
    insert into ledger_data.seals select v_tenant, unnest(v_entry_nos), v_known_at;
end
$$;

create function ledger.settled_at() returns timestamptz
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (select known_at from ledger_data.log where tenant_id = v_tenant order by position desc limit 1);
end
$$;
comment on function ledger.settled_at is
    'The ledger time of the tenant''s latest record. Any known_at up to it can be read anywhere, on a replica too.';

-- Held until the transaction ends. To avoid deadlock, take them in this order: decide, project, graph, embed, index, seal.
-- `chunk` is taken alone.
-- A real update, so that a repeatable-read caller gets a serialization failure instead of deciding on stale rows.
create function ledger_data.take_lock(p_tenant text, p_name text) returns void
language plpgsql as $$
begin
    if ledger_data.is_distributed() then
        perform ledger_data.tell_nodes('{lock_timeout, timezone}');  -- A seal needs its own zone back.
    end if;
    insert into ledger_data.locks values (p_tenant, p_name)
    on conflict (tenant_id, name) do update set name = excluded.name;
end
$$;

create function ledger_data.canonical(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select coalesce((select m.id from ledger_data.merged_into(r, p_entity_id) m), p_entity_id) offset 0
$$;

-- An id, and every id that has stood for it: a graph may still hold it under any of them.
create function ledger_data.ever_known_as(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select p_entity_id
    union all
    select canonical_id from ledger_data.identities
    where r.identities_no is not null and tenant_id = r.tenant_id and entity_id = p_entity_id
    offset 0
$$;

-- A canonical id, and then the ids that are merged into it.
create function ledger_data.members(r ledger_data.reading, p_canonical_id text) returns table (id text)
language sql stable as $$
    select p_canonical_id
    union all
    select once.entity_id
    from (
        select distinct entity_id from ledger_data.identities
        where r.identities_no is not null and tenant_id = r.tenant_id and canonical_id = p_canonical_id
    ) once, ledger_data.merged_into(r, once.entity_id) m
    where m.id = p_canonical_id
$$;

-- Returns the id that stands for both from now on.
create function ledger_data.merge(p_entity_id text, p_into_id text, p_reason text, p_actor text) returns text
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_from text;
    v_into text;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    perform ledger_data.require_entity(r, id) from unnest(array[p_entity_id, p_into_id]) id;
    select a.id, b.id into v_from, v_into
    from ledger_data.canonical(r, p_entity_id) a, ledger_data.canonical(r, p_into_id) b;
    if v_from = v_into then
        return v_into;
    elsif v_from <> p_entity_id then
        raise sqlstate 'LG001' using message = format(
            '%1$L is already merged into %2$L. Merge %2$L instead, or unmerge %1$L first.', p_entity_id, v_from
        );
    end if;
    perform ledger_data.record_merge(
        ledger_data.open_entry(v_tenant, p_actor), 'merge', v_from, v_into, p_reason, 'review'
    );
    return v_into;
end
$$;

-- The id that stands for an entity. No row unless that is another's.
create function ledger_data.merged_into(r ledger_data.reading, p_entity_id text) returns table (id text)
language sql stable as $$
    select canonical_id from (
        select canonical_id from ledger_data.identities
        where r.identities_no is not null and tenant_id = r.tenant_id and entity_id = p_entity_id
            and record_no + 0 <= r.identities_no  -- the sum keeps the planner off the primary key
        order by entry_no desc, record_no desc
        limit 1
    ) latest
    where canonical_id <> p_entity_id
$$;

-- The entity that this one was merged into, unless that was undone.
create function ledger_data.parent(p_tenant text, p_entity_id text) returns table (id text)
language sql stable as $$
    select other_id from (
        select action, other_id from ledger_data.merges
        where tenant_id = p_tenant and entity_id = p_entity_id and action <> 'keep apart'
        order by entry_no desc, record_no desc
        limit 1
    ) latest
    where action = 'merge'
$$;

-- The one writer of merges. Facts follow at once, and the workers bring states and views into line.
-- Needs the `decide` lock. To merge, both ids must be canonical.
create function ledger_data.record_merge(
    e ledger_data.entry, p_action text, p_entity_id text, p_other_id text, p_reason text, p_decided_by text
) returns void
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.reading_for(e.tenant_id, null);
    v_merge_no bigint;
begin
    insert into ledger_data.merges
    values (e.*, '{}', default, default, p_action, p_entity_id, p_other_id, p_reason, p_decided_by)
    returning record_no into v_merge_no;
    if p_action = 'keep apart' then
        return;
    end if;
    with changed as materialized (
        with recursive climb (entity_id, reached, height) as (
            select id, id, 0 from unnest(ledger_data.same_entities(r, array[p_entity_id])) id
            union all
            select entity_id, p.id, height + 1 from climb, ledger_data.parent(e.tenant_id, reached) p
        )
        select entity_id, reached
        from (select distinct on (entity_id) * from climb order by entity_id, height desc) top,
            ledger_data.canonical(r, top.entity_id) old
        where reached <> old.id
    )
    insert into ledger_data.identities
    select e.*, '{}', nextval('ledger_data.numbers'), gen_random_uuid(), entity_id, reached from changed;
    perform ledger_data.enqueue(e.tenant_id, 'validate', array[v_merge_no]);
    perform ledger_data.enqueue_names(e.tenant_id, array[v_merge_no]);
end
$$;

-- A hidden entity gets the same error as a missing one.
create function ledger_data.require_entity(r ledger_data.reading, p_entity_id text) returns void
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, array[p_entity_id]);
begin
    if not exists (
        select from (
            select tenant_id, scopes from ledger_data.entities where entity_id = any(v_ids)
            union all select tenant_id, scopes from ledger_data.claims where subject_id = any(v_ids)
            union all select tenant_id, scopes from ledger_data.claims where object_id = any(v_ids)
            union all select tenant_id, scopes from ledger_data.events where participants && v_ids
        ) mentions
        where tenant_id = r.tenant_id and scopes <@ r.scopes
    ) then
        raise sqlstate 'LG002' using message = format(
            'There is no entity %s in tenant %s within your scopes.', quote_literal(p_entity_id), r.tenant_id
        );
    end if;
end
$$;

-- These ids, with all that are one entity with any of them.
create function ledger_data.same_entities(r ledger_data.reading, p_entity_ids text[]) returns text[]
language plpgsql stable as $$
begin
    if r.identities_no is null then
        return p_entity_ids;
    end if;
    return array(
        select m.id
        from (select distinct c.id from unnest(p_entity_ids) given, ledger_data.canonical(r, given) c) roots,
            ledger_data.members(r, roots.id) m
    );
end
$$;

-- Undoes the merge of one entity, which keeps those that were merged into it. Returns the id that it left.
create function ledger_data.unmerge(p_entity_id text, p_reason text, p_actor text) returns text
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_parent text;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    perform ledger_data.require_entity(ledger_data.present(), p_entity_id);
    select id into v_parent from ledger_data.parent(v_tenant, p_entity_id);
    if not found then
        raise sqlstate 'LG001' using message = format(
            '%L is not merged into another entity. Name the one that was: see ledger.merges.', p_entity_id
        );
    end if;
    perform ledger_data.record_merge(
        ledger_data.open_entry(v_tenant, p_actor), 'unmerge', p_entity_id, v_parent, p_reason, 'review'
    );
    return v_parent;
end
$$;

create function ledger_data.cached_reply(p_request_digest text) returns text
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return (
        select reply from ledger_data.model_calls
        where tenant_id = v_tenant and request_digest = p_request_digest and reply is not null limit 1
    );
end
$$;

create function ledger_data.model_usage()
returns table (model text, purpose text, calls bigint, prompt_tokens bigint, completion_tokens bigint)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select c.model, c.purpose, count(*), sum(c.prompt_tokens), sum(c.completion_tokens)
    from ledger_data.model_calls c where c.tenant_id = v_tenant group by 1, 2 order by 1, 2;
end
$$;

-- Keeps nothing if a document or an entity of the request was erased during the call.
-- Returns whether its documents are all still there.
create function ledger_data.record_model_call(
    p_request_digest text, p_purpose text, p_model text, p_document_ids text[], p_entity_ids text[], p_reply text,
    p_prompt_tokens integer, p_completion_tokens integer, p_slot text default null
) returns boolean
language plpgsql security definer set lock_timeout = 0 as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    -- An erasure holds this lock. Waiting for it is better than paying for the call again.
    perform ledger_data.take_lock(v_tenant, 'embed');
    if exists (
        select from unnest(p_document_ids) id
        where not exists (select from ledger_data.documents where tenant_id = v_tenant and document_id = id offset 0)
    ) then
        return false;
    end if;
    update ledger_data.model_calls set reply = null where tenant_id = v_tenant and slot = p_slot and reply is not null;
    if not exists (
        select from unnest(p_entity_ids) id
        where not exists (select from ledger_data.entities where tenant_id = v_tenant and entity_id = id offset 0)
    ) then
        insert into ledger_data.model_calls values (
            v_tenant, default, p_request_digest, p_purpose, p_model, p_document_ids, p_entity_ids, p_reply,
            p_prompt_tokens, p_completion_tokens, p_slot
        );
    end if;
    return true;
end
$$;

-- A page of facts, in order of subject and fact id. It judges a few subjects at a time, until the page is full.
create function ledger_data.facts_after(
    p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8, p_subject text, p_predicate text,
    p_after_subject text, p_after_fact text, p_limit integer
) returns setof ledger_data.fact
language plpgsql set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    -- The subject at which the last page ended may have more.
    v_subjects text[] := array[coalesce((select id from ledger_data.canonical(r, p_subject)), p_after_subject)];
    v_last text := p_after_subject;
    v_left integer := p_limit;
    v_count integer;
begin
    loop
        return query
        select f.*
        from (
            select array(select distinct unnest(ledger_data.claims_about(r, id, p_predicate)) from unnest(v_subjects) id) as nos
            offset 0
        ) chosen, ledger_data.current_facts(r, chosen.nos) f
        -- An id that is merged away brings its entity's facts, whose place is elsewhere.
        where f.subject_id = any(v_subjects) and (f.subject_id, f.fact_id) > (p_after_subject, p_after_fact)
        order by f.subject_id, f.fact_id
        limit v_left;
        get diagnostics v_count = row_count;
        v_left := v_left - v_count;
        exit when v_left = 0 or p_subject is not null;
        v_subjects := array(
            (select distinct subject_id from ledger_data.claims where tenant_id = r.tenant_id and subject_id > v_last
                order by 1 limit least(v_left + 10, 200))
            union
            -- An entity's id need not be the subject of any claim.
            (select distinct canonical_id from ledger_data.identities where tenant_id = r.tenant_id and canonical_id > v_last
                order by 1 limit least(v_left + 10, 200))
            order by 1 limit least(v_left + 10, 200)
        );
        exit when v_subjects = '{}';
        v_last := v_subjects[cardinality(v_subjects)];
    end loop;
end
$$;

-- One row for each current fact of the entity, or one row with no fact. No row if the caller knows no such entity.
create function ledger_data.entity_profile(p_entity_id text, p_valid_at timestamptz, p_known_at timestamptz)
returns table (entity_id text, name text, type text, predicate text, object_id text, value jsonb, claim_ids text[])
language plpgsql set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, 0);
    v_claim_nos bigint[] := ledger_data.claims_about(r, coalesce(p_entity_id, ''), null);
begin
    return query
    select c.id, coalesce(e.name, c.id), e.type, f.predicate, f.object_id, f.value, f.claim_ids
    from ledger_data.canonical(r, p_entity_id) c
    left join ledger_data.entity_record(r, r.scopes, c.id) e on true
    left join ledger_data.current_facts(r, v_claim_nos) f on true
    where e.name is not null or f.fact_id is not null or exists (select from ledger_data.hops(r, array[c.id], null, 'in'))
    order by f.predicate collate "C", f.object_id collate "C", f.value;
end
$$;

-- Is something that was withdrawn still on its way out of the graphs?
create function ledger_data.graph_lags_withdrawal(p_tenant text) returns boolean
language plpgsql stable as $$
begin
    return exists (select from ledger_data.withdrawals where tenant_id = p_tenant) and exists (
        select from ledger_data.jobs j
        where j.tenant_id = p_tenant and j.queue in ('validate', 'promote', 'project') and j.entry_no is null and exists (
            select from ledger_data.withdrawals where tenant_id = p_tenant and record_no = any(j.record_nos)
            union all
            select from ledger_data.decisions
            where tenant_id = p_tenant and claim_no = any(j.record_nos) and state = 'retracted'
            union all
            select from (
                select tenant_id, record_no, document_id, extractor_version from ledger_data.entities
                union all
                select tenant_id, record_no, document_id, extractor_version from ledger_data.events
            ) o, ledger_data.origin_withdrawal(p_tenant, o.document_id, o.extractor_version)
            where o.tenant_id = p_tenant and o.record_no = any(j.record_nos)
        )
    );
end
$$;

create function ledger_data.list_templates() returns table (name text, description text, parameters jsonb, columns text[])
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select t.name, t.description, t.parameters, t.columns from ledger_data.templates t
    where t.tenant_id = v_tenant order by t.name;
end
$$;

-- Runs a template on the graph of the caller's own audience. Each row comes back as an array of AGE's text.
create function ledger_data.run_template(p_name text, p_arguments jsonb, p_limit integer) returns setof text[]
language plpgsql security definer as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_graph text := ledger_data.caller_graph();
    v_tag text := '$q' || md5(gen_random_uuid()::text) || '$';
    t ledger_data.templates;
    v_columns text;
    v_cells text;
begin
    select * into strict t from ledger_data.templates where tenant_id = r.tenant_id and name = p_name;
    if ledger_data.graph_lags_withdrawal(r.tenant_id) then
        raise lock_not_available using message = 'The graph has not caught up with a retraction. Try again once the workers have run.';
    end if;
    -- A graph holds an entity under the id that stands for it.
    p_arguments := p_arguments || coalesce((
        select jsonb_object_agg(p.key, c.id)
        from jsonb_each_text(t.parameters) p, ledger_data.canonical(r, p_arguments ->> p.key) c
        where p.value = 'entity_id'
    ), '{}');
    select string_agg(format('c%s agtype', n), ', '), string_agg(format('agtype_out(c%s)::text', n), ', ')
    into v_columns, v_cells from generate_subscripts(t.columns, 1) n;
    set local search_path = pg_catalog, ag_catalog, pg_temp;
    set local enable_seqscan = on;
    -- AGE 1.5 writes even in a read-only transaction, so whatever the query did is rolled back. Its rows stay.
    begin
        return query execute format(
            E'select array[%s] from cypher(%L, %s%s\n%s, $1) as (%s) limit $2', v_cells, v_graph, v_tag, t.query, v_tag, v_columns
        ) using agtype_in(p_arguments::text::cstring), p_limit;
        raise sqlstate 'LG000';
    exception when sqlstate 'LG000' then
        return;
    end;
end
$$;

-- Registers or replaces a template or, with a null query, removes it. Returns whether there was one before.
create function ledger_data.set_template(
    p_name text, p_description text, p_query text, p_parameters jsonb, p_columns text[]
) returns boolean
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_was_there boolean;
begin
    delete from ledger_data.templates where tenant_id = v_tenant and name = p_name;
    v_was_there := found;
    insert into ledger_data.templates
    select v_tenant, p_name, p_description, p_query, p_parameters, p_columns where p_query is not null;
    return v_was_there;
end
$$;

create function ledger.changes(since timestamptz, until timestamptz default null, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql as $$
declare
    r_before ledger_data.reading := ledger_data.caller_reading(coalesce(valid_at, since), since, 0);
    r_after ledger_data.reading := ledger_data.caller_reading(coalesce(valid_at, until), until, 0);
    v_claim_nos bigint[] := ledger_data.claims_about(r_after, null, null);
begin
    return query select * from ledger_data.compare_facts(r_before, v_claim_nos, r_after, v_claim_nos);
end
$$;
comment on function ledger.changes is
    'How the facts believed at `until` (default: now) differ from those believed at `since`. With valid_at, both are about that one world time.';

create function ledger_data.citations(p_claim_ids text[])
returns table (
    claim_id text, document_id text, revision text, span_start integer, span_end integer, page integer, quote text
)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger.scopes();
begin
    return query
    select c.claim_id, c.document_id, c.revision, c.span_start, c.span_end, width_bucket(c.span_start, v.page_starts),
        ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)
    from ledger_data.claims c,
        lateral (select * from ledger_data.revisions where tenant_id = v_tenant and record_no = c.revision_no offset 0) v
    where c.tenant_id = v_tenant and c.claim_id = any(p_claim_ids) and c.scopes <@ v_scopes;
end
$$;

create function ledger.compare_extractors(first text, second text)
returns table (
    source_document_id text, subject_id text, predicate text, object_id text, value jsonb, found_by text,
    first_states text[], second_states text[]
)
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.present();
    v_claim_nos bigint[] := ledger_data.targeted_claims(r.tenant_id, r.scopes, 'extractor', first)
        || ledger_data.targeted_claims(r.tenant_id, r.scopes, 'extractor', second);
begin
    return query
    select k.document_id, k.subject_id, k.predicate, k.object_id, k.value,
        case when bool_and(k.extractor_version = first) then 'first'
            when bool_and(k.extractor_version = second) then 'second' else 'both' end,
        array_agg(distinct k.state) filter (where k.extractor_version = first),
        array_agg(distinct k.state) filter (where k.extractor_version = second)
    from ledger_data.known_claims(r, v_claim_nos) k
    group by 1, 2, 3, 4, 5;
end
$$;
comment on function ledger.compare_extractors is
    'Each statement that either of two extractor versions drew from a document, and which of them did.';

-- The facts that differ between two readings, each of its own claims. A score that only decays is no change.
create function ledger_data.compare_facts(
    r_before ledger_data.reading, p_before bigint[], r_after ledger_data.reading, p_after bigint[]
) returns setof ledger_data.fact_change
language sql stable as $$
    select fact_id, coalesce(b.subject_id, a.subject_id), coalesce(b.predicate, a.predicate),
        case
            when b.subject_id is null then 'added'
            when a.subject_id is null then 'removed'
            when (b.object_id, b.value) is distinct from (a.object_id, a.value) then 'replaced'
            else 'evidence'
        end,
        b.object_id, b.value, b.score, b.claim_ids, a.object_id, a.value, a.score, a.claim_ids
    from ledger_data.current_facts(r_before, p_before) b
    full join ledger_data.current_facts(r_after, p_after) a using (fact_id)
    where (b.support, b.claim_ids) is distinct from (a.support, a.claim_ids)
$$;

create function ledger_data.decisions_on(r ledger_data.reading, p_claim_no bigint) returns jsonb
language plpgsql stable as $$
begin
    return (
        select coalesce(jsonb_agg(jsonb_build_object(
            'state', d.state, 'reason', d.reason, 'decided_by', d.decided_by, 'role', d.role, 'actor', d.actor,
            'vocabulary_version', d.vocabulary_version, 'known_at', s.known_at
        ) order by d.entry_no, d.record_no), '[]')
        from ledger_data.decisions d
        left join ledger_data.seals s on s.tenant_id = d.tenant_id and s.entry_no = d.entry_no
        where d.tenant_id = r.tenant_id and d.claim_no = p_claim_no and (r.known_at is null or s.known_at <= r.known_at)
    );
end
$$;

create function ledger.facts_at(
    valid_at timestamptz default null, known_at timestamptz default null, min_weight float8 default 0,
    of_subject text default null, of_predicate text default null
) returns setof ledger_data.fact
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, min_weight);
begin
    return query
    select f.*
    from (select ledger_data.claims_about(r, of_subject, of_predicate) as claim_nos offset 0) chosen,
        ledger_data.current_facts(r, chosen.claim_nos) f;
end
$$;
comment on function ledger.facts_at is
    'The facts at world time valid_at, as the ledger knew them at known_at. A null time means now.';

create function ledger.history(
    of_subject text, of_predicate text default null, valid_at timestamptz default null,
    known_at timestamptz default null, min_weight float8 default 0
) returns setof ledger_data.fact_version
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, min_weight);
begin
    return query
    select v.*
    from (select ledger_data.claims_about(r, of_subject, of_predicate) as claim_nos offset 0) chosen,
        ledger_data.versions(r, chosen.claim_nos) v
    order by v.subject_id collate "C", v.predicate collate "C", v.start_at, v.version_id;
end
$$;
comment on function ledger.history is 'Every FactVersion of a subject, in order of start, with its status at valid_at.';

-- The current facts that lead out of (or into) these canonical entities, each with its far end.
create function ledger_data.hops(r ledger_data.reading, p_entity_ids text[], p_predicates text[], p_direction text)
returns table (from_id text, to_id text, direction text, fact ledger_data.fact)
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, p_entity_ids);
    v_spellings text[];
    v_claim_nos bigint[];
    v_contested bigint[];
begin
    if p_predicates is not null then
        v_spellings := array(
            select unnest(coalesce(p.spellings, array[given]))
            from unnest(p_predicates) given left join ledger_data.predicate_rules(r, given) p on true
        );
    end if;
    -- The claims at both ends are whole facts already, unless a predicate has one value at a time.
    select array_agg(c.record_no), array_agg(c.record_no) filter (where p.is_single) into v_claim_nos, v_contested
    from (
        select * from ledger_data.claims where tenant_id = r.tenant_id and p_direction <> 'in' and subject_id = any(v_ids)
        union all
        select * from ledger_data.claims where tenant_id = r.tenant_id and p_direction <> 'out' and object_id = any(v_ids)
    ) c left join ledger_data.predicate_rules(r, c.predicate) p on true
    where c.object_id is not null and (p_predicates is null or c.predicate = any(v_spellings));
    if v_contested is not null then
        v_claim_nos := v_claim_nos || ledger_data.fellow_claims(r, v_contested);
    end if;
    return query
    select h.from_id, h.to_id, h.direction, f::ledger_data.fact
    from ledger_data.current_facts(r, v_claim_nos) f,
        lateral (values (f.subject_id, f.object_id, 'out'), (f.object_id, f.subject_id, 'in')) h (from_id, to_id, direction)
    where f.object_id is not null and p_direction in (h.direction, 'both') and h.from_id = any(p_entity_ids)
        -- A loop is one hop, not two.
        and not (p_direction = 'both' and h.direction = 'in' and h.from_id = h.to_id);
end
$$;

create function ledger.impact(kind text, id text, valid_at timestamptz default null)
returns setof ledger_data.fact_change
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), ledger.scopes(), valid_at);
    v_targeted bigint[];
    v_before bigint[];
    v_after bigint[];
begin
    if r.tenant_id is null then
        return;
    end if;
    v_targeted := ledger_data.require_targets(r.tenant_id, kind, array[id]);
    v_before := ledger_data.fellow_claims(r, v_targeted);
    v_after := array(select unnest(v_before) except select unnest(v_targeted));
    -- Claims that lose their support return to candidate, and what they had ended comes back.
    v_after := array(
        select unnest(v_after)
        except
        select claim_no from unnest(ledger_data.promotions(r, v_after, ledger_data.verdicts(r, v_before)))
        where state = 'candidate'
    );
    return query select * from ledger_data.compare_facts(r, v_before, r, v_after);
end
$$;
comment on function ledger.impact is
    'What would fall or change if this claim, document, source or extractor (version) were retracted.';

-- The publications of a document that a reading may see. Place 1 is the current one.
create function ledger_data.known_publications(r ledger_data.reading, p_document_id text)
returns table (revision_no bigint, published_at timestamptz, place bigint)
language sql stable as $$
    select p.revision_no, p.published_at, row_number() over (order by p.published_at desc, p.record_no desc)
    from ledger_data.publications p
    where p.tenant_id = r.tenant_id and p.document_id = p_document_id and p.scopes <@ r.scopes
        and (r.known_at is null or r.known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = p.entry_no
        ))
$$;

create function ledger_data.live_sources(p_claims ledger_data.weighed_claim[]) returns text[]
language sql immutable as $$
    select array(select distinct (c.known).source_id collate "C" from unnest(p_claims) c where c.status = 'live' order by 1)
$$;

-- A time as JavaScript counts it, which cannot parse every year that we can store. Null for no bound.
create function ledger_data.milliseconds(p_time timestamptz) returns bigint
language sql stable as $$
    select case when isfinite(p_time) then floor(extract(epoch from p_time) * 1000)::bigint end
$$;

create function ledger_data.names_of(p_entity_ids text[]) returns table (given text, name text)
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off as $$
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    select wanted, e.name
    from unnest(p_entity_ids) wanted, ledger_data.canonical(r, wanted) c, ledger_data.entity_record(r, r.scopes, c.id) e;
end
$$;

create function ledger.neighbours(
    of_entity text, valid_at timestamptz default null, known_at timestamptz default null, min_weight float8 default 0
) returns table (entity_id text, name text, type text, direction text, fact ledger_data.fact)
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, min_weight);
    v_id text := of_entity;
begin
    if r.identities_no is not null then
        v_id := (select id from ledger_data.canonical(r, of_entity));
    end if;
    return query
    select h.to_id, coalesce(e.name, h.to_id), e.type, h.direction, h.fact
    from ledger_data.hops(r, array[v_id], null, 'both') h
    left join ledger_data.entity_record(r, r.scopes, h.to_id) e on true;
end
$$;
comment on function ledger.neighbours is 'The entities one fact away, in either direction, each with that fact.';

-- All that a report shows. It is stable, like everything that it calls, so it reads one snapshot in any transaction.
-- For the same reason it cannot wait for a seal: call require_settled first.
create function ledger_data.report(
    p_entity_id text, p_document_id text, p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8,
    p_limits jsonb
) returns json
language plpgsql stable set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off
set extra_float_digits = 1 set max_parallel_workers_per_gather = 0 as $$
declare
    r ledger_data.reading := ledger_data.reading_for(ledger.tenant(), ledger.scopes(), p_valid_at, p_known_at, p_min_weight);
    v_entity_id text := (select id from ledger_data.canonical(r, p_entity_id));
    v_claims record;
    v_values json;
    v_entity_ids text[];
    v_communities json;
begin
    select * into v_claims from ledger_data.report_claims(
        r, ledger_data.report_focus(r, v_entity_id, p_document_id), v_entity_id, p_document_id, p_limits
    );
    select coalesce(json_agg(v.body order by v.ordinality), '[]'), array_agg(v.subject_id) || array_agg(v.object_id)
    into v_values, v_entity_ids
    from ledger_data.report_values(r, v_claims.judged, v_claims.shown, p_limits) with ordinality v;
    begin
        select coalesce(json_agg(c order by c.level, c.size desc, c.entity_ids[1] collate "C"), '[]') into v_communities
        from ledger_data.live_communities() c;
    exception when sqlstate 'LG002' then
        v_communities := null;  -- these scopes have no audience
    end;
    return json_build_object(
        'tenant_id', r.tenant_id, 'scopes', r.scopes, 'entity_id', v_entity_id,
        'valid_at', ledger_data.milliseconds(r.valid_at),
        'known_at', ledger_data.milliseconds(coalesce(r.known_at, statement_timestamp())), 'min_weight', r.min_weight,
        'claims', v_claims.total, 'values', v_values, 'communities', v_communities,
        'texts', ledger_data.report_texts(r, v_claims.shown, p_document_id, p_limits),
        'entities', (
            select coalesce(json_agg(json_build_object(
                'entity_id', named.id, 'type', e.type,
                'name', ledger_data.shortened(coalesce(e.name, named.id), (p_limits -> 'label_length')::integer)
            ) order by named.id collate "C"), '[]')
            from (select distinct id from unnest(v_entity_ids || v_entity_id) id where id is not null) named
            left join ledger_data.entity_record(r, r.scopes, named.id) e on true
        )
    );
end
$$;

-- Which of these claims a report has room for. A fact is judged on all its claims or left out, so that a limit never
-- changes a score; but of a fact with very many, only some are shown.
create function ledger_data.report_claims(
    r ledger_data.reading, p_claim_nos bigint[], p_entity_id text, p_document_id text, p_limits jsonb,
    out judged bigint[], out shown bigint[], out total bigint
)
language plpgsql stable as $$
declare
    v_per_fact integer := p_limits -> 'claims_per_fact';
    v_crowded bigint[];
begin
    with facts as (
        select array_agg(k.claim_no) as claim_nos, count(*) as size,
            sum(least(count(*), v_per_fact)) over (
                order by k.subject_id = p_entity_id desc, count(distinct k.value_key) filter (where k.stands) > 1 desc,
                    bool_or(k.stands) desc, max(k.claim_no) desc
            ) <= (p_limits -> 'claims')::integer as fits
        from ledger_data.unwithdrawn_claims(r, p_claim_nos) k
        group by k.subject_id, k.predicate, case when not k.is_single then k.value_key end
    )
    select array(select unnest(claim_nos) from facts where fits and size <= v_per_fact),
        array(select unnest(claim_nos) from facts where fits and size > v_per_fact),
        (select coalesce(sum(size), 0) from facts)
    into shown, v_crowded, total;

    judged := shown || v_crowded;
    shown := shown || array(
        select claim_no from (
            select (w.known).claim_no, row_number() over (
                partition by v.subject_id, v.predicate, v.fact_key
                -- The winner and its rivals each get a claim before any gets a second.
                order by v.status = 'current' and w.ordinality = 1 desc, w.status = 'live' and w.ordinality = 1 desc,
                    (w.known).document_id = p_document_id desc, w.status = 'live' desc, w.ordinality,
                    (w.known).start_at desc, (w.known).claim_id collate "C"
            ) as place
            from ledger_data.judged_values(r, v_crowded) v, unnest(v.claims) with ordinality w
        ) ranked
        where place <= v_per_fact
    );
end
$$;

-- How the scores of decaying facts run over world time: the rules themselves, asked at each of some times.
-- An object from fact_id and value_key to a list of [time, score]. Facts with few claims come first.
create function ledger_data.report_curves(r ledger_data.reading, p_claim_nos bigint[], p_limits jsonb) returns jsonb
language plpgsql stable as $$
declare
    -- In half-lives from where a claim starts to decay, and closest where the curve bends most.
    c_steps constant float8[] := '{0.2, 0.4, 0.7, 1, 1.4, 1.9, 2.5, 3.2, 4, 5, 7, 10}';
    c_most_steps constant integer := 60;  -- for one fact
    v_decaying bigint[];
begin
    if not exists (
        select from ledger_data.predicates
        where tenant_id = r.tenant_id and vocabulary_no = r.vocabulary_no and half_life_days is not null
    ) then
        return '{}';
    end if;
    v_decaying := array(
        select claim_no from ledger_data.known_claims(r, p_claim_nos) where stands and half_life_days is not null
    );
    return (
        with facts as (
            select array_agg((w.claim).known.claim_no) as claim_nos, array_agg(w.claim) as claims,
                min((w.claim).known.claim_id collate "C") as first_id
            from ledger_data.weighed_claims(r, v_decaying) w
            group by w.subject_id, w.predicate, w.fact_key
        ), sampled as materialized (
            select f.claim_nos, f.first_id, array(
                -- Where a score may jump or turn, and the moment before.
                select turn - lead
                from unnest(f.claims) c,
                    unnest(array[
                        (c.known).start_at, (c.known).last_seen, (c.known).outdated_at, c.ends_at, c.expires_at
                    ]) turn,
                    unnest('{0, 1 millisecond}'::interval[]) lead
                where turn is not null
                union
                select r.valid_at
                union
                select to_timestamp(min(second)) from (
                    select s.second, ntile(c_most_steps) over (order by s.second) as tile
                    from unnest(f.claims) c, lateral (select (c.known).*) k, unnest(c_steps) step,
                        lateral (values
                            (k.valid_to is null, greatest(k.start_at, k.last_seen), step),
                            (k.valid_from is null, least(k.start_at, k.valid_to), -step)
                        ) side (decays, edge, half_lives),
                        lateral (
                            select date_part('epoch', side.edge) + side.half_lives * k.half_life_days * 86400 as second
                        ) s
                    where side.decays and s.second between date_part('epoch', timestamptz '0001-01-01 00:00+00')
                        and date_part('epoch', least(c.ends_at, c.expires_at, k.outdated_at, '9999-12-31 00:00+00'))
                ) steps
                group by tile
            ) as times
            from facts f
        ), chosen as (
            select * from (
                select *, sum(cardinality(claim_nos)::bigint * cardinality(times)) over (
                    order by cardinality(claim_nos), first_id
                ) as work
                from sampled
            ) running
            where work <= (p_limits -> 'curve_samples')::integer
        )
        select coalesce(jsonb_object_agg(key, points), '{}') from (
            select v.key, jsonb_agg(
                jsonb_build_array(ledger_data.milliseconds(sampled_at), coalesce(v.score, 0)) order by sampled_at
            ) as points
            from chosen, unnest(chosen.times) sampled_at,
                lateral (
                    select (j.fact).fact_id || j.value_key as key, (j.fact).score
                    from ledger_data.judged_values((
                        r.tenant_id, r.scopes, sampled_at, r.known_at, r.min_weight, r.vocabulary_no, r.vocabulary_version,
                        r.is_open, r.identities_no
                    )::ledger_data.reading, chosen.claim_nos) j
                    offset 0
                ) v
            group by v.key
        ) curves
    );
end
$$;

-- The claims of every fact that an entity or a document takes part in. All claims if neither is given.
-- What is hidden or withdrawn gets the same error as what is missing.
create function ledger_data.report_focus(r ledger_data.reading, p_entity_id text, p_document_id text) returns bigint[]
language plpgsql stable as $$
declare
    v_ids text[] := ledger_data.same_entities(r, array[p_entity_id]);
    v_own bigint[];
begin
    if p_entity_id is null and p_document_id is null then
        if not exists (select from ledger_data.documents where tenant_id = r.tenant_id and scopes <@ r.scopes) then
            raise sqlstate 'LG002' using message = format(
                'Tenant %s holds no documents within your scopes. `ledger status` lists the tenants.', r.tenant_id
            );
        end if;
        return ledger_data.claims_about(r, null, null);
    end if;
    v_own := array(
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_ids)
        union
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and object_id = any(v_ids)
        union
        select record_no from ledger_data.claims where tenant_id = r.tenant_id and document_id = p_document_id
    );
    -- Before looking for their fellows, or a hidden claim would bring its rivals in.
    v_own := array(select claim_no from ledger_data.unwithdrawn_claims(r, v_own));
    if v_own = '{}'
        and not exists (select from ledger_data.entity_record(r, r.scopes, p_entity_id))
        and not exists (
            select from ledger_data.known_publications(r, p_document_id)
            where not exists (select from ledger_data.origin_withdrawal(r.tenant_id, p_document_id, null, r.known_at))
        )
    then
        raise sqlstate 'LG002' using message = format(
            'There is no %s %L in tenant %s within your scopes%s, or it is withdrawn.',
            case when p_entity_id is null then 'document' else 'entity' end, coalesce(p_entity_id, p_document_id),
            r.tenant_id, case when r.known_at is not null then ' at that known_at' end
        );
    end if;
    return ledger_data.fellow_claims(r, v_own);
end
$$;

-- The revisions that these claims cite, and the current one of p_document_id. Each is in pieces of [offset, text]:
-- one for the whole of it or, where there is no room, one for each stretch around its quotes.
create function ledger_data.report_texts(r ledger_data.reading, p_claim_nos bigint[], p_document_id text, p_limits jsonb)
returns json
language plpgsql stable as $$
declare
    v_margin integer := p_limits -> 'quote_margin';
    v_quote_length integer := p_limits -> 'quote_length';
    v_text_length integer := p_limits -> 'text_length';
begin
    return (
        select coalesce(json_agg(json_build_object(
            'number', t.record_no, 'document_id', t.document_id, 'revision', t.revision, 'length', t.length,
            'title', ledger_data.shortened(
                ledger_data.title_of(r.tenant_id, t.record_no, r.known_at), (p_limits -> 'label_length')::integer
            ),
            'source_id', (
                select d.source_id from ledger_data.documents d
                where d.tenant_id = r.tenant_id and d.document_id = t.document_id
            ),
            'published_at', ledger_data.milliseconds(p.published_at), 'is_current', p.is_current,
            'page_starts', t.page_starts, 'is_whole', t.is_whole,
            'pieces', (
                select coalesce(json_agg(json_build_array(
                    lower(piece), ledger_data.excerpt(t.body, t.marks, lower(piece), upper(piece))
                ) order by piece), '[]')
                from unnest(
                    int4multirange(int4range(0, t.length)) * case when t.is_whole then '{(,)}' else t.stretches end
                ) piece
            )
        ) order by t.document_id collate "C", p.is_current desc, p.published_at desc, t.revision), '[]')
        from (
            select v.*, cited.stretches,
                v.length <= v_text_length and sum(v.length) filter (where v.length <= v_text_length) over (
                    order by v.document_id = p_document_id desc, cited.claims desc, v.document_id collate "C", v.revision
                ) <= (p_limits -> 'characters')::integer as is_whole
            from (
                select revision_no, count(*) as claims,
                    range_agg(int4range(span_start - v_margin, least(span_end, span_start + v_quote_length) + v_margin))
                        as stretches
                from (
                    select revision_no, span_start, span_end from ledger_data.claims
                    where tenant_id = r.tenant_id and record_no = any(p_claim_nos) and scopes <@ r.scopes
                    union all
                    select revision_no, 0, v_quote_length from ledger_data.known_publications(r, p_document_id)
                    where place = 1
                ) spans
                group by 1
            ) cited,
                lateral (
                    select * from ledger_data.revisions v
                    where v.tenant_id = r.tenant_id and v.record_no = cited.revision_no offset 0
                ) v
        ) t,
            lateral (
                select min(published_at) as published_at, bool_or(place = 1) as is_current
                from ledger_data.known_publications(r, t.document_id) where revision_no = t.record_no
            ) p
    );
end
$$;

-- Each value that has a shown claim, as the rules judge it, with its versions, its claims and its curve.
create function ledger_data.report_values(r ledger_data.reading, p_judged bigint[], p_shown bigint[], p_limits jsonb)
returns table (subject_id text, object_id text, body json)
language plpgsql stable as $$
declare
    v_shown int8multirange := ledger_data.number_set(p_shown);
    v_curves jsonb := ledger_data.report_curves(r, p_judged, p_limits);
    v_length integer := p_limits -> 'label_length';
begin
    return query
    select j.subject_id, f.object_id, json_strip_nulls(json_build_object(
        'fact_id', f.fact_id, 'subject_id', j.subject_id, 'predicate', j.predicate, 'object_id', f.object_id,
        -- As text, since JavaScript would round a long number.
        'value', ledger_data.shortened(f.value #>> '{}', v_length), 'value_type', jsonb_typeof(f.value),
        'status', j.status, 'score', f.score, 'support', f.support,
        'qualifiers', ledger_data.shortened(nullif(f.qualifiers, '{}')::text, v_length),
        'half_life_days', (j.claims[1]).known.half_life_days, 'min_score', nullif((j.claims[1]).known.min_score, 0),
        'curve', v_curves -> (f.fact_id || j.value_key), 'claims', shown.claims,
        'claims_left_out', nullif(cardinality(j.claims) - cardinality(shown.claim_nos), 0),
        'versions', (
            select json_agg(json_build_object(
                'status', v.status, 'start', ledger_data.milliseconds(v.start_at),
                'valid_from', ledger_data.milliseconds(v.valid_from),
                'last_seen', ledger_data.milliseconds(v.last_seen),
                'until', ledger_data.milliseconds(stop.until), 'from_precision', stated.valid_from_precision,
                'until_precision', case when stop.until = v.valid_to then stated.valid_to_precision end,
                'is_accepted', v.stands,
                'claim', (select min(array_position(shown.claim_nos, claim_no)) - 1 from unnest(v.claim_nos) claim_no)
            ) order by v.start_at, v.valid_from, v.valid_to, v.scopes)
            from ledger_data.versions_of(j.claims, j.status) v,
                lateral (
                    select max(coalesce(ledger_data.stops_at(c.ends_at, c.expires_at, k.outdated_at), 'infinity')) as until
                    from unnest(j.claims) c, lateral (select (c.known).*) k
                    where (k.valid_from, k.valid_to, k.scopes, k.stands)
                        is not distinct from (v.valid_from, v.valid_to, v.scopes, v.stands)
                ) stop,
                lateral (
                    select * from ledger_data.claims c
                    where c.tenant_id = r.tenant_id and c.record_no = v.claim_nos[1] offset 0
                ) stated
            where v.claim_nos && shown.claim_nos
        )
    ))
    from ledger_data.judged_values(r, p_judged) j,
        lateral (select (j.fact).*) f,
        lateral (
            select array_agg(k.claim_no order by w.ordinality) as claim_nos, json_agg(json_build_object(
                'claim_id', k.claim_id, 'status', w.status, 'text', c.revision_no, 'start', c.span_start,
                'end', c.span_end, 'confidence', c.confidence, 'weight', k.weight,
                'decay', case when w.status = 'live' then nullif(round(w.decay * 1e9) / 1e9, 1) end,
                'extractor_version', k.extractor_version,
                'reason', case when k.state = 'rejected' then (
                    select ledger_data.shortened(d.reason, v_length)
                    from ledger_data.latest_decision(r.tenant_id, k.claim_no, r.known_at) d
                ) end
            ) order by w.ordinality) as claims
            from unnest(j.claims) with ordinality w,
                lateral (select (w.known).*) k,
                lateral (
                    select * from ledger_data.claims c where c.tenant_id = r.tenant_id and c.record_no = k.claim_no offset 0
                ) c
            where v_shown @> k.claim_no
        ) shown
    where shown.claim_nos is not null
    order by j.subject_id collate "C", j.predicate collate "C", j.fact_key, j.status <> 'current', f.score desc nulls last,
        (j.claims[1]).known.start_at desc, j.value_key;
end
$$;

create function ledger_data.shortened(p_text text, p_length integer) returns text
language sql immutable as $$
    select case when length(p_text) > p_length then left(p_text, p_length) || chr(8230) else p_text end
$$;

-- When a claim stops counting, for whichever cause comes first. Null if none is in sight.
create function ledger_data.stops_at(p_ends_at timestamptz, p_expires_at timestamptz, p_outdated_at timestamptz)
returns timestamptz
language sql stable as $$
    select least(p_ends_at, p_outdated_at, case when p_expires_at < '9999-12-31 00:00+00' then p_expires_at end)
$$;

-- known_claims, less the retracted. One that raced the withdrawal of its origin may not have that state yet.
create function ledger_data.unwithdrawn_claims(r ledger_data.reading, p_claim_nos bigint[])
returns setof ledger_data.known_claim
language sql stable as $$
    select k.* from ledger_data.known_claims(r, p_claim_nos) k
    where k.state <> 'retracted' and (
        not exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id)
        or not exists (
            select from ledger_data.origin_withdrawal(r.tenant_id, k.document_id, k.extractor_version, r.known_at)
        )
    )
$$;

create function ledger_data.versions(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns setof ledger_data.fact_version
language sql stable as $$
    select r.tenant_id, v.version_id, (j.fact).fact_id, j.subject_id, j.predicate, (j.fact).object_id, (j.fact).value,
        v.valid_from, v.valid_to, v.ended_at, v.scopes, v.status, v.confidence, v.ttl_days, v.start_at, v.last_seen,
        (select min(known_at) from ledger_data.seals where tenant_id = r.tenant_id and entry_no = any(v.entry_nos)),
        v.claim_ids
    from ledger_data.judged_values(r, p_claim_nos, p_all) j, ledger_data.versions_of(j.claims, j.status) v
$$;

create function ledger.walk(
    of_entity text, predicates text[] default null, direction text default 'out', max_depth integer default 3,
    valid_at timestamptz default null, known_at timestamptz default null, max_rows integer default 1000
) returns table (
    depth integer, from_id text, entity_id text, name text, subject_id text, predicate text, object_id text,
    claim_ids text[], path text[], cut_short boolean
)
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, 0);
    v_direction text := coalesce(direction, 'out');
    v_frontier text[] := array(select id from ledger_data.canonical(r, of_entity));
    v_paths jsonb := jsonb_build_object(coalesce(v_frontier[1], ''), v_frontier);  -- to each entity reached so far
    v_taken jsonb := '{}';  -- the facts already followed
    v_room integer := coalesce(max_rows, 1000);
    v_level jsonb;
    v_hops jsonb := '[]';
    v_cut_short boolean := false;
begin
    if v_direction not in ('out', 'in', 'both') then
        raise sqlstate 'LG001' using message = 'The direction must be out, in or both.';
    end if;
    -- One level more than asked for, to learn whether the walk was cut short.
    for v_depth in 1..least(coalesce(max_depth, 3), 1000) + 1 loop
        select jsonb_agg(to_jsonb(hop) order by hop.from_id collate "C", hop.to_id collate "C", hop.fact_id) into v_level
        from (
            select * from (
                select distinct on ((h.fact).fact_id) v_depth as depth, h.from_id, h.to_id, (h.fact).fact_id,
                    (h.fact).subject_id, (h.fact).predicate, (h.fact).object_id, (h.fact).claim_ids,
                    (v_paths -> h.from_id) || to_jsonb(h.to_id) as path
                from ledger_data.hops(r, v_frontier, predicates, v_direction) h
                where not v_taken ? (h.fact).fact_id
                order by (h.fact).fact_id, h.direction desc
            ) fresh
            order by fresh.from_id collate "C", fresh.to_id collate "C", fresh.fact_id
            limit greatest(v_room, 0)::bigint + 1
        ) hop;
        exit when v_level is null;
        v_cut_short := v_depth > coalesce(max_depth, 3) or jsonb_array_length(v_level) > v_room;
        exit when v_depth > coalesce(max_depth, 3);
        v_hops := v_hops || case when v_cut_short then v_level - -1 else v_level end;
        exit when v_cut_short;
        v_room := v_room - jsonb_array_length(v_level);
        v_taken := v_taken || (select jsonb_object_agg(hop ->> 'fact_id', true) from jsonb_array_elements(v_level) hop);
        -- Each entity is left from only once, which is what makes cycles safe.
        select array_agg(distinct hop ->> 'to_id'), v_paths || coalesce(jsonb_object_agg(hop ->> 'to_id', hop -> 'path'), '{}')
        into v_frontier, v_paths
        from jsonb_array_elements(v_level) hop where not v_paths ? (hop ->> 'to_id');
        exit when v_frontier is null;
    end loop;
    return query
    select h.depth, h.from_id, h.to_id, coalesce(e.name, h.to_id), h.subject_id, h.predicate, h.object_id, h.claim_ids,
        h.path, v_cut_short
    from rows from (jsonb_to_recordset(v_hops) as (
        depth integer, from_id text, to_id text, subject_id text, predicate text, object_id text, claim_ids text[],
        path text[]
    )) with ordinality h
    left join ledger_data.entity_record(r, r.scopes, h.to_id) e on true
    order by h.ordinality;
end
$$;
comment on function ledger.walk is
    'Follows facts from an entity, breadth first. One row for each fact followed; cut_short says that more lay beyond.';

create function ledger.why(
    of_subject text, of_predicate text default null, valid_at timestamptz default null,
    known_at timestamptz default null, min_weight float8 default 0
) returns table (
    fact_id text, subject_id text, predicate text, object_id text, value jsonb, value_status text, score float8,
    support float8, claim_id text, state text, claim_status text, confidence float8, weight float8, strength float8,
    age_days float8, decay float8, valid_from timestamptz, valid_to timestamptz, ended_by text,
    last_seen timestamptz, expires_at timestamptz, source_id text, source_document_id text, source_revision text,
    span_start integer, span_end integer, page integer, quote text, extractor_version text, decisions jsonb,
    stops_at timestamptz
)
language plpgsql as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(valid_at, known_at, min_weight);
begin
    return query
    select (v.fact).fact_id, v.subject_id, v.predicate, k.object_id, k.value, v.status, (v.fact).score,
        (v.fact).support, k.claim_id, k.state, w.status, c.confidence, k.weight, k.strength, w.age_days,
        round(w.decay * 1e9) / 1e9, k.valid_from, w.ends_at, w.ended_by, k.last_seen,
        case when w.expires_at < '9999-12-31 00:00+00' then w.expires_at end, k.source_id, c.document_id, c.revision,
        c.span_start, c.span_end,
        (select width_bucket(c.span_start, t.page_starts) from ledger_data.revisions t
            where t.tenant_id = r.tenant_id and t.record_no = c.revision_no),
        ledger_data.quote(r.tenant_id, c.revision_no, c.span_start, c.span_end),
        c.extractor_version, ledger_data.decisions_on(r, k.claim_no),
        ledger_data.stops_at(w.ends_at, w.expires_at, k.outdated_at)
    from (select ledger_data.claims_about(r, of_subject, of_predicate) as claim_nos offset 0) chosen,
        ledger_data.judged_values(r, chosen.claim_nos) v,
        unnest(v.claims) with ordinality w,
        lateral (select (w.known).*) k,
        lateral (select * from ledger_data.claims c where c.tenant_id = r.tenant_id and c.record_no = k.claim_no offset 0) c
    order by v.subject_id collate "C", v.predicate collate "C",
        case when v.fact_key is not null then coalesce(k.object_id, k.value::text) end collate "C", v.fact_key,
        v.status <> 'current', (v.fact).score desc nulls last, (v.claims[1]).known.start_at desc, v.value_key, w.ordinality;
end
$$;
comment on function ledger.why is
    'Every claim on a subject''s facts, live or not, with its quote, its decisions and its part in the score.';

-- Those of these claims that could be reviewed, and have not been.
create function ledger_data.open_to_review(p_claim_ids text[]) returns setof text
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query
    select c.claim_id from ledger_data.claims c left join ledger_data.latest_decision(v_tenant, c.record_no, null) d on true
    where c.tenant_id = v_tenant and c.claim_id = any(p_claim_ids) and ledger_data.holds(c.scopes)
        and c.grounding is distinct from 'not found' and coalesce(not d.reviewed and d.state <> 'retracted', true);
end
$$;

-- The checks of extracted claims' quotes that an export carries. A claim that has one already keeps it.
create function ledger_data.restore_checks(p_rows jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_checks record;
begin
    for v_checks in
        select array_agg(c.record_no) as claim_nos, array_agg(g.is_supported) as are_supported, g.checker
        from jsonb_to_recordset(p_rows) g (claim_id text, is_supported boolean, checker text), lateral (
            select record_no from ledger_data.claims
            where tenant_id = v_tenant and claim_id = g.claim_id and grounding = 'found' and ledger_data.holds(scopes)
            offset 0
        ) c
        where not exists (select from ledger_data.support_checks where tenant_id = v_tenant and claim_no = c.record_no offset 0)
        group by g.checker
    loop
        perform ledger_data.store_checks(v_checks.claim_nos, v_checks.are_supported, v_checks.checker);
    end loop;
end
$$;

-- The extracted events that an export carries.
create function ledger_data.restore_events(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_numbers bigint[] := ledger_data.draw_numbers(jsonb_array_length(p_rows));
    v_outcomes ledger_data.outcome[];
    v_written bigint[];
    v_record_nos bigint[];
    v_rows ledger_data.events[];
begin
    with checked as materialized (
        select g.*, c.scopes, c.revision_no, refusal.*
        from jsonb_to_recordset(p_rows) g (
            line integer, event_id text, source_document_id text, source_revision text, extractor_version text,
            span_start integer, span_end integer, type text, time timestamptz, participants text[], description text
        )
        cross join ledger_data.cited_revision(v_tenant, g.source_document_id, g.source_revision, false) c
        left join lateral (
            select c.field, c.reason where c.reason is not null
            union all
            select 'source_span', format('it ends at %s, but the text has only %s characters', g.span_end, c.length)
            where g.span_end > c.length
            union all
            select 'extractor_version', reason
            from ledger_data.withdrawal_refusal(v_tenant, 'extractor', g.extractor_version)
            union all
            select 'event_id', 'this id is in use by another event; choose another' from ledger_data.events
            where tenant_id = v_tenant and event_id = g.event_id and document_id <> g.source_document_id
            limit 1
        ) refusal on true
    )
    select array_agg((line, event_id, 'refused', field, reason)::ledger_data.outcome), array_agg(record_no),
        array_agg((
            e.*, scopes, record_no, gen_random_uuid(), event_id, source_document_id, revision_no, type, time,
            participants, description, span_start, span_end, extractor_version
        )::ledger_data.events) filter (where reason is null)
    into v_outcomes, v_record_nos, v_rows
    from (select *, v_numbers[row_number() over (order by line)] as record_no from checked) numbered;
    with written as (
        insert into ledger_data.events select * from unnest(v_rows) order by event_id
        on conflict (tenant_id, event_id) do nothing
        returning record_no
    )
    select array(select record_no from written) into v_written;
    perform ledger_data.enqueue(v_tenant, 'project', v_written);
    return query
    select o.line, o.id, case when o.reason is not null then o.status
        when o.record_no in (select unnest(v_written)) then 'created' else 'present' end, o.field, o.reason
    from unnest(v_outcomes, v_record_nos) o (line, id, status, field, reason, record_no);
end
$$;

-- The merges of a load folder, in order. What was decided here about a pair stands, so loading again undoes nothing.
create function ledger_data.restore_merges(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    -- An export may merge into an id that only hidden records name. With nothing hidden here, any id may be given.
    v_sees_all boolean := ledger_data.holds(ledger_data.all_scopes(v_tenant));
    v_from text;
    v_into text;
    v_is_apart boolean;
    v_reason text;
    v_status text;
    e ledger_data.entry;
    r ledger_data.reading;
    g record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    for g in
        select * from jsonb_to_recordset(p_rows) m (line integer, action text, entity_id text, other_id text, reason text)
    loop
        r := ledger_data.present();
        begin
            perform ledger_data.require_entity(r, id) from unnest(array[g.entity_id, g.other_id]) id where not v_sees_all;
        exception when sqlstate 'LG002' then
            return next (g.line, g.entity_id, 'refused'::text, null::text, sqlerrm);
            continue;
        end;
        select a.id, b.id into v_from, v_into
        from ledger_data.canonical(r, g.entity_id) a, ledger_data.canonical(r, g.other_id) b;
        v_is_apart := g.other_id in (select ledger_data.kept_from(v_tenant, array[g.entity_id]));
        v_status := 'present';
        v_reason := null;
        if g.action = 'keep apart' and v_from = v_into then
            v_status := 'refused';
            v_reason := format('%L and %L are one entity here; unmerge one of them', g.entity_id, g.other_id);
        elsif g.action = 'keep apart' and not v_is_apart then
            v_status := 'created';
            perform ledger_data.record_merge(e, g.action, g.entity_id, g.other_id, g.reason, 'review');
        elsif g.action = 'keep apart' or v_from = v_into then
            null;
        elsif v_is_apart then
            v_reason := format('%s stays apart from %s, as was decided here', g.entity_id, g.other_id);
        elsif v_from <> g.entity_id then
            v_status := 'refused';
            v_reason := format('%L is merged into %L here; unmerge it first', g.entity_id, v_from);
        else
            v_status := 'created';
            perform ledger_data.record_merge(e, g.action, v_from, v_into, g.reason, 'review');
        end if;
        return next (g.line, g.entity_id, v_status, null::text, v_reason);
    end loop;
end
$$;

-- The retractions of a load folder. An export leaves out what was withdrawn, so a target may not be stored. Its
-- retraction is recorded all the same, and then bars it. A target that was reinstated here stays so.
create function ledger_data.restore_retractions(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_all_scopes text[] := ledger_data.all_scopes(v_tenant);
    v_scopes text[] := ledger.scopes();
    v_earlier ledger_data.withdrawals;
    v_written bigint[] := '{}';
    v_no bigint;
    e ledger_data.entry;
    g record;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    for g in
        select * from jsonb_to_recordset(p_rows) w (line integer, kind text, target text, reason text, policy_scope text[])
    loop
        select * into v_earlier from ledger_data.withdrawals
        where tenant_id = v_tenant and kind = g.kind and target = g.target order by entry_no desc, record_no desc limit 1;
        if not ledger_data.holds(g.policy_scope) then
            return next (g.line, g.target, 'refused'::text, 'policy_scope'::text, 'you do not hold all these scopes'::text);
        elsif v_earlier.target is not null and ledger_data.holds(v_earlier.scopes) then
            return next (g.line, g.target, 'present'::text, null::text, case when v_earlier.action = 'reinstate'
                then format('%s %s stays reinstated, as was decided here', g.kind, g.target) end);
        elsif ledger_data.targeted_claims(v_tenant, v_scopes, g.kind, g.target) <> '{}' or exists (
            select from ledger_data.targeted_documents(v_tenant, g.kind, g.target) where scopes <@ v_scopes
        ) then
            perform ledger_data.record_withdrawal('retract', g.kind, array[g.target], g.reason, p_actor);
            return next (g.line, g.target, 'created'::text, null::text,
                format('%s %s was stored here, and is now retracted', g.kind, g.target));
        elsif v_earlier.target is not null or ledger_data.targeted_claims(v_tenant, v_all_scopes, g.kind, g.target) <> '{}'
            or exists (select from ledger_data.targeted_documents(v_tenant, g.kind, g.target))
        then
            return next (g.line, g.target, 'refused'::text, 'target'::text, 'this id is in use outside your scopes'::text);
        else
            insert into ledger_data.withdrawals
            values (e.*, ledger_data.scope_set(g.policy_scope), default, default, 'retract', g.kind, g.target, g.reason)
            returning record_no into v_no;
            v_written := v_written || v_no;
            perform ledger_data.note_scope_set(e, ledger_data.scope_set(g.policy_scope)) where g.policy_scope <> '{}';
            return next (g.line, g.target, 'created'::text, null::text, null::text);
        end if;
    end loop;
    perform ledger_data.enqueue(v_tenant, 'validate', v_written);
end
$$;

-- When these claims were observed, and whether that is what they would get by default.
create function ledger_data.stored_observations(p_claim_ids text[])
returns table (claim_id text, observed_at timestamptz, is_default boolean)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query
    select c.claim_id, c.observed_at, c.observed_at = (
        select min(published_at) from ledger_data.publications where tenant_id = v_tenant and revision_no = c.revision_no
    )
    from ledger_data.claims c where c.tenant_id = v_tenant and c.claim_id = any(p_claim_ids) and ledger_data.holds(c.scopes);
end
$$;

-- The caller's point of view at given times. Volatile, so that what follows sees the seal that it may have waited for.
create function ledger_data.caller_reading(p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8)
returns ledger_data.reading
language plpgsql as $$
begin
    if p_known_at is not null then
        perform ledger_data.require_settled(p_known_at);
    end if;
    return ledger_data.reading_for(ledger.tenant(), ledger.scopes(), p_valid_at, p_known_at, p_min_weight);
end
$$;

-- The numbers of the claims with this subject and predicate. A null stands for any.
create function ledger_data.claims_about(r ledger_data.reading, p_subject text, p_predicate text) returns bigint[]
language plpgsql stable as $$
declare
    v_subjects text[] := ledger_data.same_entities(r, array[p_subject]);
    v_spellings text[];
begin
    if p_predicate is not null then
        v_spellings := coalesce((select spellings from ledger_data.predicate_rules(r, p_predicate)), array[p_predicate]);
    end if;
    if p_subject is null then
        return array(
            select record_no from ledger_data.claims
            where tenant_id = r.tenant_id and (p_predicate is null or predicate = any(v_spellings))
        );
    elsif p_predicate is null then
        return array(
            select record_no from ledger_data.claims where tenant_id = r.tenant_id and subject_id = any(v_subjects)
        );
    end if;
    return array(
        select record_no from ledger_data.claims
        where tenant_id = r.tenant_id and subject_id = any(v_subjects) and predicate = any(v_spellings)
    );
end
$$;

-- The claims with this very subject, spelling and value or, with a null key, any value.
create function ledger_data.claims_of_fact(p_tenant text, p_subject_id text, p_spelling text, p_key uuid)
returns table (record_no bigint)
language sql stable as $$
    select record_no from ledger_data.claims
    where tenant_id = p_tenant and subject_id = p_subject_id and predicate = p_spelling
        and value_key between coalesce(p_key, '00000000-0000-0000-0000-000000000000')
            and coalesce(p_key, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
    offset 0
$$;

create function ledger_data.combined_strength(p_sources text[], p_strengths float8[]) returns float8
language plpgsql immutable as $$
begin
    -- The bounds keep ln and exp from raising at a strength of 1.
    return (
        select 1 - exp(greatest(sum(ln(greatest(1 - best, 1e-40)) order by best), -90))
        from (select max(strength) as best from unnest(p_sources, p_strengths) c (source, strength) group by source) s
    );
end
$$;

create function ledger_data.current_facts(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns setof ledger_data.fact
language sql stable as $$
    -- Subject and predicate come from the grouping columns, through which a filter can pass.
    select r.tenant_id, (v.fact).fact_id, v.subject_id, v.predicate, (v.fact).object_id, (v.fact).value,
        (v.fact).valid_from, (v.fact).valid_to, (v.fact).score, (v.fact).support, (v.fact).claim_ids,
        (v.fact).qualifiers, (v.fact).last_seen, (v.fact).expires_at
    from ledger_data.judged_values(r, p_claim_nos, p_all) v
    where v.status = 'current'
$$;

-- Rule 2: when, and by which other claim, each open-ended claim of one fact is ended.
-- Each way to end a claim is a lane. Walking a lane from its latest date, the possible enders pile up with the
-- earliest on top, so a claim usually finds its own in one step and a long history does not cost its square.
create function ledger_data.endings(p_claims ledger_data.known_claim[]) returns ledger_data.ending[]
language plpgsql stable as $$
declare
    v_endings ledger_data.ending[] := array_fill(null::ledger_data.ending, array[cardinality(p_claims)]);
    v_lane text;
    v_top integer;
    v_enders ledger_data.known_claim[];
    v_dates timestamptz[];
    v_next_rival integer[];  -- the nearest ender below with another value
    v_ender ledger_data.known_claim;
    i integer;
    m record;
begin
    for m in
        select c.n::integer, c.claim, mark.*
        from (select unnest(p_claims) as claim, generate_subscripts(p_claims, 1) as n) c,
            lateral (select (c.claim).*) k,
            lateral (values
                (true, false, 'to ' || k.value_key, k.valid_to),
                (true, true, 'from', k.valid_from),
                (true, true, 'said ' || k.source_id, case when k.valid_from is null then k.start_at end),
                (false, false, 'to ' || k.value_key, k.start_at),
                (false, true, 'from', case when k.valid_from_precision in ('year', 'month')
                    then (k.start_at at time zone 'UTC' + ('1 ' || k.valid_from_precision)::interval)
                        at time zone 'UTC' - interval '1 microsecond'
                    else k.start_at end),
                (false, true, 'said ' || k.source_id, k.start_at)
            ) mark (is_ender, by_rival, lane, date)
        where k.stands and (k.is_single or not mark.by_rival) and mark.date is not null
            -- What an outdated claim ended before its quote was dropped stays ended.
            and case when mark.is_ender then k.outdated_at is null or mark.date < k.outdated_at
                else k.valid_to is null end
        order by mark.lane collate "C", mark.date desc, mark.is_ender, k.claim_id collate "C" desc
    loop
        if m.lane is distinct from v_lane then
            v_lane := m.lane;
            v_top := 0;
        end if;
        if m.is_ender then
            v_next_rival[v_top + 1] := case
                when (v_enders[v_top]).value_key = (m.claim).value_key then v_next_rival[v_top] else v_top
            end;
            v_top := v_top + 1;
            v_enders[v_top] := m.claim;
            v_dates[v_top] := m.date;
            continue;
        end if;
        i := v_top;
        while i > 0 loop
            v_ender := v_enders[i];
            if m.by_rival and v_ender.value_key = (m.claim).value_key then
                i := v_next_rival[i];
            elsif v_ender.strength < (m.claim).strength and v_ender.stated_seen < (m.claim).stated_seen then
                i := i - 1;
            else
                if coalesce(v_dates[i] <= (v_endings[m.n]).ended_at, true) then
                    v_endings[m.n] := (v_dates[i], v_ender.claim_id, m.by_rival);
                end if;
                exit;
            end if;
        end loop;
    end loop;
    return v_endings;
end
$$;

-- How an entity is named: by the latest record under its own id or, with none, under an id merged into it.
create function ledger_data.entity_record(r ledger_data.reading, p_scopes text[], p_canonical_id text)
returns table (
    entity_id text, name text, type text, description text, identifiers jsonb, document_id text, extractor_version text
)
language sql stable as $$
    select * from ledger_data.entity_records(r, p_scopes, p_canonical_id) limit 1
$$;

-- What names a canonical entity, under any of its ids, for a holder of these scopes. Withdrawn records do not count.
create function ledger_data.entity_records(r ledger_data.reading, p_scopes text[], p_canonical_id text)
returns table (
    entity_id text, name text, type text, description text, identifiers jsonb, document_id text, extractor_version text
)
language sql stable as $$
    select e.* from ledger_data.members(r, p_canonical_id) m, lateral (
        select entity_id, name, type, description, identifiers, document_id, extractor_version from ledger_data.entities e
        where e.tenant_id = r.tenant_id and e.entity_id = m.id and e.scopes <@ p_scopes
            and (r.known_at is null or r.known_at >= (
                select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = e.entry_no
            ))
            and (e.document_id is null or not exists (
                select from ledger_data.origin_withdrawal(r.tenant_id, e.document_id, e.extractor_version, r.known_at)
            ))
        order by e.entry_no desc, e.record_no desc
    ) e
$$;

-- All claims of the facts that these claims are about. The rules never look beyond one fact, so this is all they need.
-- With p_same_value, rivals are left out: a promotion or a vector concerns one value, however long its fact's history.
create function ledger_data.fellow_claims(r ledger_data.reading, p_claim_nos bigint[], p_same_value boolean default false)
returns bigint[]
language plpgsql stable as $$
begin
    -- With no merges the same takes half the time.
    if r.identities_no is null then
        return array(
            select fellow.record_no
            from (
                select distinct c.subject_id, unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                    case when p.is_single and not p_same_value then null else c.value_key end as key
                from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
                where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
            ) fact, ledger_data.claims_of_fact(r.tenant_id, fact.subject_id, fact.spelling, fact.key) fellow
            order by 1
        );
    end if;
    return array(
        select fellow.record_no
        from (
            select distinct coalesce(s.id, c.subject_id) as subject_id,
                unnest(coalesce(p.spellings, array[c.predicate])) as spelling,
                case when p.is_single and not p_same_value then null else coalesce(o.id, c.object_id) end as object_id,
                case when p.is_single and not p_same_value then null when o.id is null then c.value_key
                    else ledger_data.value_key(o.id, null) end as value_key
            from ledger_data.claims c
            left join ledger_data.predicate_rules(r, c.predicate) p on true
            left join ledger_data.merged_into(r, c.subject_id) s on true
            left join ledger_data.merged_into(r, c.object_id) o on true
            where c.tenant_id = r.tenant_id and c.record_no = any(p_claim_nos)
        ) fact,
            ledger_data.members(r, fact.subject_id) subject,
            ledger_data.members(r, fact.object_id) object,
            lateral (
                select case when object.id <> fact.object_id then ledger_data.value_key(object.id, null)
                    else fact.value_key end as key
                offset 0
            ) k,
            ledger_data.claims_of_fact(r.tenant_id, subject.id, fact.spelling, k.key) fellow
        order by 1
    );
end
$$;

-- Rules 3 to 5: one row for each value of each fact, with its status, its score and all its claims.
-- The status is current, conflict, faded or unsupported; or, with no live claim, that of its foremost claim.
create function ledger_data.judged_values(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns table (
    subject_id text, predicate text, fact_key uuid, value_key uuid, status text, fact ledger_data.fact,
    age_days float8, claims ledger_data.weighed_claim[]
)
language sql stable as $$
    select v.subject_id, v.predicate, v.fact_key, v.value_key,
        case
            when s.dropped_as is not null then s.dropped_as
            when row_number() over (
                partition by v.subject_id, v.predicate, v.fact_key
                order by s.dropped_as is null desc, v.has_started desc, v.score desc, v.age_days,
                    coalesce(k.object_id, k.value #>> '{}') collate "C", jsonb_typeof(k.value) nulls first
            ) = 1 then 'current'
            else 'conflict'
        end,
        (
            r.tenant_id, 'fact_' || ledger_data.digest(v.subject_id, v.predicate, v.fact_key::text),
            v.subject_id, v.predicate, k.object_id, k.value, nullif(v.valid_from, '-infinity'),
            nullif(v.valid_to, 'infinity'), v.score, v.support, v.claim_ids, k.qualifiers, v.last_seen,
            case when v.expires_at < '9999-12-31 00:00+00' then v.expires_at end
        )::ledger_data.fact,
        v.age_days, v.claims
    from (
        select w.subject_id, w.predicate, w.fact_key, k.value_key,
            -- Foremost first: the live claim with the latest start.
            array_agg(w.claim order by c.is_live desc, k.stands desc, k.start_at desc, k.strength desc,
                k.claim_id collate "C") as claims,
            -- With a filter, this would need a sort of its own for each value.
            nullif(array_remove(array_agg(case when c.is_live then k.claim_id end order by c.is_live desc, k.stands desc,
                k.start_at desc, k.strength desc, k.claim_id collate "C"), null), '{}') as claim_ids,
            ledger_data.support(
                array_agg(k.source_id) filter (where c.is_live), array_agg(k.strength) filter (where c.is_live)
            ) as support,
            ledger_data.support(
                array_agg(k.source_id) filter (where c.is_live),
                array_agg(k.strength * c.decay) filter (where c.is_live)
            ) as score,
            min(c.age_days) filter (where c.is_live) as age_days,
            bool_or(k.reviewed) filter (where c.is_live) as reviewed,
            bool_or(k.start_at <= r.valid_at) filter (where c.is_live) as has_started,
            min(coalesce(k.valid_from, '-infinity')) filter (where c.is_live) as valid_from,
            max(coalesce(c.ends_at, 'infinity')) filter (where c.is_live) as valid_to,
            max(k.last_seen) filter (where c.is_live) as last_seen,
            max(coalesce(c.expires_at, 'infinity')) filter (where c.is_live) as expires_at
        from (
            -- The unnest has each claim built once, not for each of its fields. `offset 0` would too, but would also
            -- keep an analyst's filter on the subject from the index.
            select subject_id, predicate, fact_key, unnest(array[claim]) as claim
            from ledger_data.weighed_claims(r, p_claim_nos, p_all)
        ) w,
            lateral (select (w.claim).*, (w.claim).status = 'live' as is_live) c,
            lateral (select (c.known).*) k
        group by 1, 2, 3, 4
    ) v,
        lateral (select (v.claims[1]).known.*) k,
        lateral (
            select case
                when v.claim_ids is null then (v.claims[1]).status
                when v.support < k.accept_at and not v.reviewed then 'unsupported'
                when v.score < k.min_score then 'faded'
            end as dropped_as
        ) s
$$;

-- The claims that a reading may see, in any state: the numbered ones or, with p_all, all. Give p_all as a
-- constant, so that the plan holds only the way that it takes.
-- This and the rules built on it are plain SQL that the planner inlines, so that an analyst's filter on
-- subject_id reaches an index. That is why all claims are found in two ways, by whether their subject is merged.
create function ledger_data.known_claims(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns setof ledger_data.known_claim
language sql stable as $$
    select c.record_no, c.entry_no, w.weight,
        -- Twelve places, so that 0.6 x 0.6 is not weaker than 0.4 x 0.9.
        round(round(c.confidence * 1e12) * w.weight) / 1e12,
        coalesce(c.valid_from, c.observed_at), greatest(c.observed_at, d.renewed_at), coalesce(p.min_score, 0),
        coalesce(p.accept_at, 0.5), case when o.id is null then c.value_key else ledger_data.value_key(o.id, null) end,
        coalesce(d.reviewed, false), coalesce(d.state in ('accepted', 'outdated'), false), coalesce(p.is_single, false),
        c.claim_id, c.source_id, c.scopes, c.subject, coalesce(p.predicate, c.predicate), coalesce(o.id, c.object_id),
        c.value, c.valid_from, c.valid_from_precision, c.valid_to, c.qualifiers, coalesce(d.state, 'candidate'),
        greatest(case when c.observed_is_stated then c.observed_at end, d.stated_renewed_at), d.outdated_at,
        coalesce(c.ttl_days, p.ttl_days), p.half_life_days, c.document_id, c.extractor_version, c.grounding
    from (
        select coalesce(s.id, c.subject_id) as subject, c.*
        from ledger_data.claims c left join ledger_data.merged_into(r, c.subject_id) s on true
        where not p_all and c.record_no = any(p_claim_nos)
        union all
        select c.subject_id, c.* from ledger_data.claims c
        where p_all and not exists (select from ledger_data.merged_into(r, c.subject_id))
        union all
        select once.canonical_id, c.*
        from (
            select distinct canonical_id, entity_id from ledger_data.identities
            where tenant_id = r.tenant_id
        ) once, ledger_data.merged_into(r, once.entity_id) s,
            lateral (
                select * from ledger_data.claims where tenant_id = r.tenant_id and subject_id = once.entity_id offset 0
            ) c
        where p_all and s.id = once.canonical_id
    ) c
    cross join ledger_data.source_weight(r.tenant_id, c.source_id, r.known_at) w
    left join ledger_data.latest_decision(r.tenant_id, c.record_no, r.known_at) d on true
    left join ledger_data.predicate_rules(r, c.predicate) p on true
    left join ledger_data.merged_into(r, c.object_id) o on true
    where c.tenant_id = r.tenant_id and c.scopes <@ r.scopes and w.weight >= r.min_weight
        and (r.known_at is null or r.known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = c.entry_no
        ))
$$;

create function ledger_data.latest_decision(p_tenant text, p_claim_no bigint, p_known_at timestamptz)
returns table (
    claim_id text, state text, reason text, reviewed boolean, renewed_at timestamptz, stated_renewed_at timestamptz,
    outdated_at timestamptz
)
language sql stable as $$
    select claim_id, state, reason, reviewed, renewed_at, stated_renewed_at, outdated_at from ledger_data.decisions d
    where d.tenant_id = p_tenant and d.claim_no = p_claim_no and (p_known_at is null or p_known_at >= (
        select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = d.entry_no
    ))
    order by d.entry_no desc, d.record_no desc
    limit 1
$$;

-- The withdrawal in force on a document, on its source or on an extractor version, if there is one.
create function ledger_data.origin_withdrawal(
    p_tenant text, p_document_id text, p_extractor_version text default null, p_known_at timestamptz default null
) returns table (record_no bigint)
language sql stable as $$
    select w.record_no
    from (values
        ('document', p_document_id),
        ('source', (select source_id from ledger_data.documents where tenant_id = p_tenant and document_id = p_document_id)),
        ('extractor', p_extractor_version)
    ) origin (kind, target), ledger_data.withdrawal(p_tenant, origin.kind, origin.target, p_known_at) w
    where exists (select from ledger_data.withdrawals where tenant_id = p_tenant)
    limit 1
$$;

-- No row where the vocabulary does not declare the spelling.
create function ledger_data.predicate_rules(r ledger_data.reading, p_spelling text)
returns table (
    predicate text, is_single boolean, ttl_days float8, half_life_days float8, min_score float8, accept_at float8,
    needs_review boolean, subject_types text[], object_types text[], spellings text[], label text
)
language sql stable as $$
    select predicate, is_single, ttl_days, half_life_days, min_score, accept_at, needs_review, subject_types, object_types,
        spellings, label
    from ledger_data.predicates
    where tenant_id = r.tenant_id and vocabulary_no = r.vocabulary_no and spelling = p_spelling
    limit 1
$$;

-- The caller's point of view now, for views.
create function ledger_data.present() returns ledger_data.reading
language plpgsql stable as $$
begin
    return ledger_data.reading_for(ledger.tenant(), ledger.scopes());
end
$$;

create function ledger_data.reading_for(
    p_tenant text, p_scopes text[], p_valid_at timestamptz default null, p_known_at timestamptz default null,
    p_min_weight float8 default 0
) returns ledger_data.reading
language plpgsql stable as $$
declare
    v_no bigint;
    v_version text;
    v_is_open boolean;
    v_identities_no bigint := (
        select i.record_no from ledger_data.identities i
        where i.tenant_id = p_tenant and (p_known_at is null or p_known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = i.entry_no
        ))
        order by i.record_no desc
        limit 1
    );
begin
    select v.record_no, v.version, v.is_open into v_no, v_version, v_is_open
    from ledger_data.vocabularies v
    where v.tenant_id = p_tenant and (p_known_at is null or p_known_at >= (
        select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = v.entry_no
    ))
    order by v.record_no desc
    limit 1;
    return (
        p_tenant, p_scopes, coalesce(p_valid_at, statement_timestamp()), p_known_at, coalesce(p_min_weight, 0),
        v_no, v_version, coalesce(v_is_open, true), v_identities_no
    );
end
$$;

create function ledger_data.source_weight(p_tenant text, p_source_id text, p_known_at timestamptz)
returns table (weight float8)
language sql stable as $$
    select coalesce((
        select w.weight from ledger_data.weights w
        where w.tenant_id = p_tenant and w.source_id = p_source_id and (p_known_at is null or p_known_at >= (
            select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = w.entry_no
        ))
        order by w.entry_no desc, w.record_no desc
        limit 1
    ), 0.8)
    offset 0
$$;

-- 1 - the product over sources of (1 - that source's best strength). Nine places, so that thresholds are exact.
-- Most values have one claim, and for them this is inlined arithmetic.
create function ledger_data.support(p_sources text[], p_strengths float8[]) returns float8
language sql immutable as $$
    select round(1e9 * case
        when cardinality(p_sources) > 1 then ledger_data.combined_strength(p_sources, p_strengths) else p_strengths[1]
    end) / 1e9
$$;

create function ledger_data.version_id(k ledger_data.known_claim) returns text
language sql stable as $$
    select 'ver_' || ledger_data.digest(
        k.subject_id, k.predicate, k.value_key::text, ledger_data.instant_key(k.valid_from),
        ledger_data.instant_key(k.valid_to), k.scopes::text
    )
$$;

-- The FactVersions of one judged value. Each is described by its standing claims or, with none, by the others.
create function ledger_data.versions_of(p_claims ledger_data.weighed_claim[], p_value_status text)
returns table (
    version_id text, valid_from timestamptz, valid_to timestamptz, scopes text[], stands boolean, status text,
    start_at timestamptz, ended_at timestamptz, confidence float8, ttl_days float8, last_seen timestamptz,
    claim_nos bigint[], claim_ids text[], entry_nos bigint[]
)
language sql stable as $$
    -- Most values have one claim. The same row as below then needs no window and no sorts.
    select ledger_data.version_id(c.known), k.valid_from, k.valid_to, k.scopes, k.stands,
        case when c.status = 'live' then p_value_status else c.status end, k.start_at, c.ends_at,
        ledger_data.support(array[k.source_id], array[k.strength]), k.ttl_days, k.last_seen, array[k.claim_no],
        array[k.claim_id], array[k.entry_no]
    from unnest(p_claims) c, lateral (select (c.known).*) k
    where cardinality(p_claims) = 1
    union all
    select min(ledger_data.version_id(c.known)), k.valid_from, k.valid_to, k.scopes, bool_or(k.stands),
        case when bool_or(c.status = 'live') then p_value_status else (array_agg(c.status order by c.ordinality))[1] end,
        max(k.start_at) filter (where c.describes),
        nullif(max(coalesce(c.ends_at, 'infinity')) filter (where c.describes), 'infinity'),
        ledger_data.support(
            array_agg(k.source_id) filter (where c.describes), array_agg(k.strength) filter (where c.describes)
        ),
        nullif(max(coalesce(k.ttl_days, 'infinity')) filter (where c.describes), 'infinity'),
        max(k.last_seen) filter (where c.describes),
        array_agg(k.claim_no order by c.ordinality) filter (where c.describes),
        array_agg(k.claim_id order by c.ordinality) filter (where c.describes),
        array_agg(k.entry_no)
    from (
        select c.*, (c.known).stands = bool_or((c.known).stands) over version as describes
        from unnest(p_claims) with ordinality c
        window version as (
            partition by (c.known).valid_from, (c.known).valid_to, (c.known).scopes order by c.ordinality
        )
    ) c,
        lateral (select (c.known).*) k
    where cardinality(p_claims) > 1
    group by k.valid_from, k.valid_to, k.scopes
$$;

-- Rules 1 to 4 for each claim alone: is it live at the reading's world time, and how far has it decayed?
create function ledger_data.weighed_claims(r ledger_data.reading, p_claim_nos bigint[], p_all boolean default false)
returns table (subject_id text, predicate text, fact_key uuid, claim ledger_data.weighed_claim)
language sql stable as $$
    select fact.subject_id, fact.predicate, fact.fact_key,
        (
            c.known,
            case
                when not k.stands then k.state
                when r.valid_at >= k.outdated_at then 'outdated'
                when r.valid_at < k.valid_from then 'future'
                when r.valid_at >= d.ends_at then case when (c.ending).by_rival then 'overtaken' else 'ended' end
                when r.valid_at >= d.expires_at then 'expired'
                else 'live'
            end,
            d.ends_at, (c.ending).ended_by, d.expires_at, a.age_days,
            -- least() keeps power from raising where the result would be too small to hold.
            coalesce(case when k.half_life_days is not null
                then power(0.5::float8, least(a.age_days / k.half_life_days, 200)) end, 1)
        )::ledger_data.weighed_claim
    from (
        select k.subject_id, k.predicate, case when not k.is_single then k.value_key end as fact_key,
            array_agg(k::ledger_data.known_claim) as claims,
            count(*) > 1 and bool_or(k.valid_to is null) and bool_or(k.is_single or k.valid_to is not null) as can_end
        from ledger_data.known_claims(r, p_claim_nos, p_all) k
        group by 1, 2, 3
    ) fact,
        lateral (
            select unnest(fact.claims) as known,
                unnest(case when fact.can_end then ledger_data.endings(fact.claims) end) as ending
        ) c,
        lateral (select (c.known).*) k,
        lateral (
            select coalesce(k.valid_to, (c.ending).ended_at) as ends_at,
                k.last_seen + k.ttl_days * interval '24 hours' as expires_at,
                -- A claim first observed after its own end vouches only for that end.
                least(k.start_at, k.valid_to) as vouched_from,
                coalesce(k.valid_to, greatest(k.start_at, k.last_seen)) as vouched_to
        ) d,
        lateral (
            select date_part('epoch', greatest(d.vouched_from - r.valid_at, r.valid_at - d.vouched_to, interval '0'))
                / 86400 as age_days
        ) a
$$;

-- The point of view of a worker, which sees every scope.
create function ledger_data.whole_reading(p_tenant text) returns ledger_data.reading
language sql stable as $$
    select ledger_data.reading_for(p_tenant, ledger_data.all_scopes(p_tenant))
$$;

-- The retraction or erasure in force on a target, if there is one.
create function ledger_data.withdrawal(p_tenant text, p_kind text, p_target text, p_known_at timestamptz default null)
returns table (record_no bigint, scopes text[], action text, kind text, target text, reason text)
language sql stable as $$
    select * from (
        select record_no, scopes, action, kind, target, reason from ledger_data.withdrawals w
        where w.tenant_id = p_tenant and w.kind = p_kind and w.target = p_target
            and (p_known_at is null or p_known_at >= (
                select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = w.entry_no
            ))
        order by w.entry_no desc, w.record_no desc
        limit 1
    ) latest
    where action <> 'reinstate'
$$;

-- The items with the best BM25 scores, best first. `p_allowed`, unless null, holds the only ones to look at.
-- The commonest terms' lists are read only if an item with none of the other terms could still be among the best
-- (MaxScore). So a word that most items hold costs little beside a rare one, and the answer is still exact.
create function ledger_data.best_by_keywords(
    r ledger_data.reading, p_kind text, s ledger_data.term_statistics, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
declare
    c_lookup_cost constant integer := 25;  -- of one item, in postings read
    v_budget bigint := 250;
    v_read integer := 0;
    v_unread_items bigint;
    v_unread_ceiling float8;
    v_item_nos bigint[];
    v_scores float8[];
    v_contenders integer;
begin
    while v_read < cardinality(s.terms) loop
        v_budget := 4 * greatest(v_budget, s.items[v_read + 1] / 2);
        select count(*) filter (where total <= v_budget), coalesce(sum(items) filter (where total > v_budget), 0),
            sum(ceiling) filter (where total > v_budget) + 1e-8
        into v_read, v_unread_items, v_unread_ceiling
        from (
            select items, ceiling, sum(items) over (order by place) as total
            from unnest(s.items, s.ceilings) with ordinality t (items, ceiling, place)
        ) running;

        select array_agg(item_no), array_agg(score) into v_item_nos, v_scores from (
            -- Rounded, so that the order of a sum breaks no tie.
            select item_no, round(sum(ledger_data.bm25(rarity, frequency, length, s.mean_length)) * 1e9) / 1e9 as score
            from (
                select s.rarities[array_position(s.terms, term collate "default")] as rarity, item_nos, frequencies, lengths
                from ledger_data.search_postings
                where tenant_id = r.tenant_id and kind = p_kind and term = any(s.terms[:v_read]) and scopes <@ r.scopes
                offset 0
            ) lists, lateral (select unnest(item_nos) as item_no, unnest(frequencies) as frequency, unnest(lengths) as length) p
            where p_allowed is null or item_no in (select unnest(p_allowed))
            group by 1
            order by 2 desc, 1
            limit p_limit + v_unread_items / c_lookup_cost
        ) ranked;
        exit when v_unread_items = 0;

        continue when cardinality(v_scores) < p_limit or v_scores is null or v_scores[p_limit] <= v_unread_ceiling;
        v_contenders := (select count(*) from unnest(v_scores) score where score + v_unread_ceiling >= v_scores[p_limit]);
        if v_contenders < p_limit + v_unread_items / c_lookup_cost then
            return array(
                select item_no from unnest(v_item_nos[:v_contenders]) item_no
                order by (select round(sum(score) * 1e9) from ledger_data.term_scores(r.tenant_id, s, item_no)) desc, 1
                limit p_limit
            );
        end if;
    end loop;
    return coalesce(v_item_nos, '{}');
end
$$;

-- The items nearest to a query by cosine, nearest first. `p_allowed`, unless null, holds the only ones to look at.
-- Only a shortlist, of those whose signs agree best with the query's, is compared in full. If many of the nearest turn up
-- late in it, the signs say little for this embedder or query, and the list grows: at worst to an exact scan.
create function ledger_data.best_by_vector(
    r ledger_data.reading, p_kind text, p_model text, p_query halfvec, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
declare
    c_item_bits constant bigint := (1::bigint << 48) - 1;
    v_signs varbit := ledger_data.signs(p_query);
    v_sample bigint := greatest(p_limit, 30);  -- enough to tell where the nearest turn up
    v_depth bigint;
    v_shortlist bigint[];
    v_nearest bigint[];
begin
    if p_query is null then
        return '{}';
    end if;
    select greatest(10 * v_sample, 3 * sqrt(sum(items))) into v_depth from ledger_data.vector_signs
    where tenant_id = r.tenant_id and model = p_model and kind = p_kind and scopes <@ r.scopes;
    loop
        v_shortlist := array(
            -- Distance and item are packed into one number, which sorts several times faster than a row.
            select packed & c_item_bits from (
                select (ledger_data.unlike_signs(signs, v_signs)::bigint << 48) | item_no as packed
                from (
                    select unnest(item_nos) as item_no, unnest(signs) as signs from ledger_data.vector_signs
                    where tenant_id = r.tenant_id and model = p_model and kind = p_kind and scopes <@ r.scopes
                ) listed
                where p_allowed is null or item_no in (select unnest(p_allowed))
                order by 1
                limit v_depth
            ) closest
        );
        v_nearest := array(
            select item_no from ledger_data.stored_vectors(r.tenant_id, p_model, p_kind)
            where item_no = any(v_shortlist)
            order by coalesce(nullif(ledger_data.similarity(embedding, p_query), 'NaN'), 0) desc, item_no
            limit v_sample
        );
        exit when cardinality(v_shortlist) < v_depth or v_sample / 4 >= (
            select count(*) from (select unnest(v_nearest) except select unnest(v_shortlist[:v_depth / 2])) late
        );
        v_depth := v_depth * 5;
    end loop;
    return v_nearest[:p_limit];
end
$$;

-- The current facts that these claims lead to, best first. `p_relevance` holds a score for each claim's number.
create function ledger_data.best_facts(r ledger_data.reading, p_relevance jsonb, p_limit integer)
returns table (fact ledger_data.fact, relevance float8)
language plpgsql stable as $$
declare
    v_claim_nos bigint[] := array(select key::bigint from jsonb_object_keys(p_relevance) key);
    v_fellows bigint[] := ledger_data.fellow_claims(r, v_claim_nos);
    v_any ledger_data.reading := r;
    v_by_value jsonb;
begin
    -- The claim that carries a value's vector may be too light or too late for the reading, while another counts.
    v_any.min_weight := 0;
    v_any.known_at := null;
    select jsonb_object_agg(value, best) into v_by_value from (
        select (k.subject_id, k.predicate, k.value_key)::text as value, max((p_relevance -> k.claim_no::text)::float8) as best
        from ledger_data.known_claims(v_any, v_claim_nos) k group by 1
    ) scored;
    return query
    select v.fact, s.score
    from ledger_data.judged_values(r, v_fellows) v,
        lateral (select (v_by_value -> (v.subject_id, v.predicate, v.value_key)::text)::float8 as score) s
    where v.status = 'current' and s.score is not null
    order by s.score desc, (v.fact).fact_id
    limit p_limit;
end
$$;

-- The row of search_postings or vector_signs in which an item is listed. A change to one item rewrites its block.
create function ledger_data.block_of(p_item_no bigint) returns bigint
language sql immutable as $$
    select p_item_no >> 11
$$;

-- One term's part of a score, with the usual k1 = 1.2 and b = 0.75.
create function ledger_data.bm25(p_rarity float8, p_frequency float8, p_length float8, p_mean_length float8)
returns float8
language sql immutable as $$
    select p_rarity * p_frequency * 2.2 / (p_frequency + 1.2 * (0.25 + 0.75 * p_length / p_mean_length))
$$;

-- Scores the p_net best claims by keywords, as many by vector, and those that the walk reached. `p_walked` holds
-- each one's part from the walk, and `p_allowed`, unless null, the only claims to look at.
create function ledger_data.claim_relevance(
    r ledger_data.reading, p_terms text[], p_model text, p_query halfvec, p_walked jsonb, p_allowed bigint[], p_net bigint
) returns table (claim_no bigint, relevance float8)
language plpgsql stable as $$
#variable_conflict use_column
declare
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'claim', p_terms);
    v_whole_query float8 := (select sum(rarity) from unnest(s.rarities) rarity);
    v_best bigint[] := ledger_data.best_by_keywords(r, 'claim', s, p_allowed, p_net)
        || ledger_data.best_by_vector(r, 'claim', p_model, p_query, p_allowed, p_net);
begin
    return query
    with candidates as (
        select unnest(v_best) as claim_no
        union
        select key::bigint from jsonb_object_keys(p_walked) key
        where p_allowed is null or key::bigint in (select unnest(p_allowed))
    )
    select c.claim_no, round(1e6 * (0.55 * greatest(0, coalesce(signals.similarity, case
        -- A claim that has fallen since known_at has lost its vector. The other signals stand in for it.
        when r.known_at is not null and not exists (
            select from ledger_data.latest_decision(r.tenant_id, c.claim_no, null) where state in ('accepted', 'outdated')
        ) then least(signals.keywords + signals.walk, 1)
    end)) + 0.25 * signals.keywords + 0.1 * signals.walk)) / 1e6
    from candidates c, lateral (
        select (
            select nullif(ledger_data.similarity(v.embedding, p_query), 'NaN') from ledger_data.fact_vectors v
            where v.tenant_id = r.tenant_id and v.model = p_model and v.claim_no = c.claim_no
        ) as similarity,
            coalesce((select sum(score) from ledger_data.term_scores(r.tenant_id, s, c.claim_no)) / v_whole_query, 0)
                as keywords,
            coalesce((p_walked -> c.claim_no::text)::float8, 0) as walk
        offset 0
    ) signals
    order by 2 desc, 1
    limit p_net;
end
$$;

-- The visible claims whose spans overlap a passage.
create function ledger_data.claims_in(r ledger_data.reading, p_chunk_no bigint)
returns table (claim_no bigint, subject_id text, object_id text)
language sql stable as $$
    select k.record_no, k.subject_id, k.object_id from ledger_data.visible_passage(r, p_chunk_no) c, lateral (
        select * from ledger_data.claims where tenant_id = r.tenant_id and document_id = c.document_id offset 0
    ) k
    where k.revision_no = c.revision_no and k.span_start < c.span_end and c.span_start < k.span_end and k.scopes <@ r.scopes
$$;

-- The visible claims with an entity at either end. The limit keeps a hub as cheap as any other entity.
create function ledger_data.claims_touching(r ledger_data.reading, p_canonical_id text, p_limit integer)
returns table (claim_no bigint, document_id text)
language sql stable as $$
    select c.record_no, c.document_id from ledger_data.members(r, p_canonical_id) m, lateral (
        select record_no, document_id, scopes, entry_no from ledger_data.claims
        where tenant_id = r.tenant_id and subject_id = m.id
        union all
        select record_no, document_id, scopes, entry_no from ledger_data.claims
        where tenant_id = r.tenant_id and object_id = m.id
        offset 0
    ) c
    where c.scopes <@ r.scopes and (r.known_at is null or r.known_at >= (
        select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = c.entry_no
    ))
    limit p_limit
$$;

create function ledger_data.document_weight(r ledger_data.reading, p_document_id text) returns table (weight float8)
language sql stable as $$
    select w.weight from ledger_data.documents d, ledger_data.source_weight(r.tenant_id, d.source_id, r.known_at) w
    where d.tenant_id = r.tenant_id and d.document_id = p_document_id
$$;

create function ledger_data.drop_search_views(p_tenant text) returns void
language plpgsql as $$
begin
    perform ledger_data.take_lock(p_tenant, 'index');
    delete from ledger_data.search_postings where tenant_id = p_tenant;
    delete from ledger_data.search_items where tenant_id = p_tenant;
    delete from ledger_data.search_totals where tenant_id = p_tenant;
    delete from ledger_data.passage_vectors where tenant_id = p_tenant;
    delete from ledger_data.retired_embedders where tenant_id = p_tenant;
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and (queue = 'index' or queue like 'embed\_passages:%') for update skip locked
    );
end
$$;

-- Tells the `index` worker of the details that an entry gave to documents which were there before it.
create function ledger_data.enqueue_titles(e ledger_data.entry, p_document_ids text[]) returns void
language plpgsql as $$
declare
    v_record_nos bigint[];
begin
    v_record_nos := array(
        select t.record_no from ledger_data.documents d, lateral (
            select * from ledger_data.document_details
            where tenant_id = e.tenant_id and document_id = d.document_id and entry_no = e.entry_no offset 0
        ) t
        where d.tenant_id = e.tenant_id and d.document_id = any(p_document_ids) and d.entry_no <> e.entry_no
    );
    perform ledger_data.enqueue(e.tenant_id, 'index', v_record_nos, p_size => 500);
end
$$;

-- The chunks that state a current fact about an entity of which one of these passages states one too.
create function ledger_data.fact_links(r ledger_data.reading, p_chunk_nos bigint[])
returns table (seed_no bigint, name text, chunk_no bigint, documents bigint)
language plpgsql stable as $$
#variable_conflict use_column
declare
    c_hub constant integer := 60;  -- an entity with more claims links too much to tell anything
    c_most_judged constant integer := 100;
begin
    return query
    with ends as (
        select e.id, array_agg(seed) as seeds, array_agg(k.claim_no) as stated
        from unnest(p_chunk_nos) seed, ledger_data.claims_in(r, seed) k,
            lateral (select unnest(array[k.subject_id, k.object_id]) as id) given,
            ledger_data.canonical(r, given.id) e
        where given.id is not null
        group by e.id
    ), shared as materialized (
        -- Judging is the dear part. So the rarest entities go first, without those whose claims are all in one document.
        select * from (
            select id, seeds, stated, touching, sum(cardinality(touching)) over (order by cardinality(touching), id) as total
            from ends, lateral (
                select array_agg(claim_no) as touching, min(document_id) <> max(document_id) as leads_on
                from ledger_data.claims_touching(r, id, c_hub + 1)
            ) t
            where cardinality(touching) <= c_hub and leads_on
        ) running
        where total <= c_most_judged
    ), live as materialized (
        select ledger_data.number_set(array(
            select ledger_data.live_claims(r, array(
                select c.record_no from ledger_data.claims c left join ledger_data.predicate_rules(r, c.predicate) p on true
                where c.tenant_id = r.tenant_id and c.record_no = any(array(select unnest(touching) from shared))
                    -- Nor is a hub's long history judged for the sake of one link.
                    and (p.is_single is not true or not exists (
                        select from ledger_data.claims
                        where tenant_id = r.tenant_id and subject_id = c.subject_id and predicate = c.predicate
                            and scopes <@ r.scopes
                        offset c_hub
                    ))
            ))
        )) as claim_nos
    )
    select seed, named.name, linked, reached.documents
    from shared, live,
        lateral (
            select array_agg(distinct c.chunk_no) as chunk_nos, count(distinct k.document_id) as documents
            from ledger_data.claims k, lateral (
                select chunk_no from ledger_data.chunks
                where tenant_id = r.tenant_id and revision_no = k.revision_no and span_start < k.span_end
                    and span_end > k.span_start
                order by span_start limit 8
            ) c
            where k.tenant_id = r.tenant_id and k.record_no = any(touching) and live.claim_nos @> k.record_no
        ) reached,
        lateral (select coalesce((select e.name from ledger_data.entity_record(r, r.scopes, id) e), id) as name offset 0) named,
        lateral (select distinct seed from unnest(seeds, stated) s (seed, claim_no) where live.claim_nos @> claim_no) stating,
        unnest(reached.chunk_nos) linked
    where linked <> seed;
end
$$;

-- The passages filed under these names or titles, with the number of their documents. A key with too many to tell much has none.
create function ledger_data.filed_under(r ledger_data.reading, p_keys text[])
returns table (key text, chunk_no bigint, documents bigint)
language sql stable as $$
    select term collate "default", unnest(chunk_nos), documents from (
        select term, array_agg(item_no) as chunk_nos, count(distinct document_no) as documents
        from (
            select term, item_nos, document_nos, sum(items) over (partition by term) as total
            from ledger_data.search_postings
            where tenant_id = r.tenant_id and kind = 'passage' and term = any(p_keys) and scopes <@ r.scopes
        ) lists, lateral (select unnest(item_nos) as item_no, unnest(document_nos) as document_no) filed
        where total <= 500
        group by term
    ) counted
    where documents <= 30
$$;

-- Takes a document that is being erased out of the keyword index.
create function ledger_data.forget_terms(p_tenant text, p_document_id text) returns void
language plpgsql as $$
declare
    v_item_nos bigint[];
begin
    perform ledger_data.take_lock(p_tenant, 'index');
    v_item_nos := array(
        select item_no from ledger_data.search_items where tenant_id = p_tenant and document_id = p_document_id
    );
    perform ledger_data.unindex(p_tenant, v_item_nos);
end
$$;

-- One hop from the best passages: to those filed under p_keys, and along the facts of p_seed_nos. Each comes once,
-- with its links: [the seed's number, or null for a key; the key, or the entity's name; how many documents share it].
create function ledger_data.linked_passages(
    p_keys text[], p_seed_nos bigint[], p_terms text[], p_model text, p_query halfvec, p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, links json)
language plpgsql security definer as $$
declare
    c_most_documents constant integer := 60;  -- of those that may be shown, the ones that share the rarest names
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'passage', p_terms);
begin
    return query
    select unnest(shown.passages), unnest(shown.links)
    from (
        select shown.* from (
            select array_agg(chunk_no) as chunk_nos, array_agg(linked.links) as links
            from (
                select l.chunk_no, json_agg(json_build_array(l.seed_no, l.name, l.documents)) as links,
                    min(l.documents) as rarest, count(*) as ways
                from (
                    select * from ledger_data.fact_links(r, p_seed_nos)
                    union all
                    select null, f.* from ledger_data.filed_under(r, p_keys) f
                ) l
                group by 1
            ) linked
            group by (select document_id from ledger_data.chunks c where c.tenant_id = r.tenant_id and c.chunk_no = linked.chunk_no)
            order by min(rarest), max(ways) desc, min(chunk_no)
            offset 0
        ) document, lateral (
            select array_agg(m::ledger_data.passage_match) as passages, array_agg(p.links) as links
            from unnest(document.chunk_nos, document.links) p (chunk_no, links),
                ledger_data.match_passage(r, p.chunk_no, s, p_model, p_query) m
        ) shown
        where shown.passages is not null
        limit c_most_documents
    ) shown;
end
$$;

-- The claims that uphold a current fact, among these and their fellows.
create function ledger_data.live_claims(r ledger_data.reading, p_claim_nos bigint[]) returns setof bigint
language plpgsql stable as $$
declare
    v_fellows bigint[];
begin
    if p_claim_nos = '{}' then
        return;
    end if;
    v_fellows := ledger_data.fellow_claims(r, p_claim_nos);
    return query
    select (c.known).claim_no from ledger_data.judged_values(r, v_fellows) v, unnest(v.claims) c
    where v.status = 'current' and c.status = 'live';
end
$$;

-- No row if the reading may not be shown the chunk.
create function ledger_data.match_passage(
    r ledger_data.reading, p_chunk_no bigint, s ledger_data.term_statistics, p_model text, p_query halfvec
) returns setof ledger_data.passage_match
language sql stable as $$
    select c.chunk_no, c.document_id, c.span_start,
        coalesce((select jsonb_object_agg(term, score) from ledger_data.term_scores(r.tenant_id, s, c.chunk_no)), '{}'),
        (
            select coalesce(nullif(ledger_data.similarity(v.embedding, p_query), 'NaN'), 0) from ledger_data.passage_vectors v
            where v.tenant_id = r.tenant_id and v.chunk_no = c.chunk_no and v.model = p_model
        )
    from ledger_data.visible_passage(r, p_chunk_no) c
    offset 0
$$;

create function ledger_data.read_passages(
    p_chunk_nos bigint[], p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (
    chunk_no bigint, document_id text, revision text, span_start integer, span_end integer, page integer, title text,
    source_id text, text text
)
language plpgsql security definer as $$
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
begin
    return query
    select c.chunk_no, c.document_id, v.revision, c.span_start, c.span_end, width_bucket(c.span_start, v.page_starts),
        ledger_data.title_of(r.tenant_id, c.revision_no, r.known_at),
        (select d.source_id from ledger_data.documents d where d.tenant_id = r.tenant_id and d.document_id = c.document_id),
        ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end)
    from unnest(p_chunk_nos) wanted, ledger_data.visible_passage(r, wanted) c, lateral (
        select * from ledger_data.revisions x where x.tenant_id = r.tenant_id and x.record_no = c.revision_no offset 0
    ) v;
end
$$;

-- The current facts that best match a query. p_entities and p_passages hold a share from 0 to 1 for each entity that
-- the query names and each passage that it found. The rules have the last word, so a stale index cannot bring back a
-- withdrawn fact. The net widens until enough facts pass.
create function ledger_data.search_facts(
    p_terms text[], p_model text, p_query halfvec, p_entities jsonb, p_passages jsonb, p_predicate text, p_limit integer,
    p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (
    fact ledger_data.fact, relevance float8, subject_name text, subject_type text, object_name text, object_type text
)
language plpgsql security definer as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    v_allowed bigint[] := case when p_predicate is not null then ledger_data.claims_about(r, null, p_predicate) end;
    v_net bigint := p_limit * 3;
    v_walked jsonb;
    v_relevance jsonb;
    v_count bigint;
    v_pads boolean := false;
    v_facts ledger_data.fact[];
    v_scores float8[];
begin
    select jsonb_object_agg(claim_no, share) into v_walked from (
        select claim_no, sum(share) as share from (
            select k.claim_no, e.value::numeric as share from jsonb_each(p_entities) e, ledger_data.claims_touching(r, e.key, 100) k
            union all
            select k.claim_no, p.value::numeric from jsonb_each(p_passages) p, ledger_data.claims_in(r, p.key::bigint) k
        ) reached
        group by 1
    ) summed;
    loop
        if v_pads then
            -- What matches has run out, so facts that do not match fill the list.
            select coalesce(jsonb_object_agg(record_no, 0), '{}') || coalesce(v_relevance, '{}'), count(*)
            into v_relevance, v_count
            from (
                select record_no from ledger_data.claims
                where tenant_id = r.tenant_id and scopes <@ r.scopes
                    and (v_allowed is null or record_no in (select unnest(v_allowed)))
                order by record_no limit v_net
            ) rest;
        else
            select jsonb_object_agg(claim_no, relevance), count(*) into v_relevance, v_count
            from ledger_data.claim_relevance(r, p_terms, p_model, p_query, v_walked, v_allowed, v_net);
        end if;
        select array_agg(b.fact), array_agg(b.relevance) into v_facts, v_scores
        from ledger_data.best_facts(r, v_relevance, p_limit) b;
        exit when cardinality(v_facts) = p_limit or v_pads and v_count < v_net;
        if v_count < v_net then
            v_pads := true;
        else
            v_net := v_net * 8;
        end if;
    end loop;
    return query
    select f.fact, f.score, coalesce(s.name, (f.fact).subject_id), s.type, coalesce(o.name, (f.fact).object_id), o.type
    from (select unnest(v_facts) as fact, unnest(v_scores) as score) f
    left join ledger_data.entity_record(r, r.scopes, (f.fact).subject_id) s on true
    left join ledger_data.entity_record(r, r.scopes, (f.fact).object_id) o on true
    order by f.score desc, (f.fact).fact_id;
end
$$;

-- The names that share the rarest keys with a query. As find_names, but at a reading's times and weight.
create function ledger_data.search_names(
    p_keys bigint[], p_pool integer, p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (entity_id text, name text, type text, matched text)
language plpgsql security definer as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
begin
    return query
    select c.id, e.name, e.type, n.name
    from (
        select entity_id, name from (
            select entity_id, name, 1.0 / count(*) over (partition by wanted) as rarity
            from unnest(p_keys) wanted, lateral (
                select n.entity_id, n.name from ledger_data.name_keys k, lateral (
                    select * from ledger_data.entity_names where tenant_id = r.tenant_id and name_no = k.name_no offset 0
                ) n
                where k.tenant_id = r.tenant_id and k.key = wanted and n.scopes <@ r.scopes
                order by k.name_no limit 100
            ) filed
        ) weighed
        group by 1, 2 order by sum(rarity) desc, 1, 2 offset 0
    ) n, ledger_data.canonical(r, n.entity_id) c, ledger_data.entity_record(r, r.scopes, c.id) e
    where exists (
        select from ledger_data.entity_records(r, r.scopes, c.id) named
        where named.name = n.name
            and r.min_weight <= coalesce((select weight from ledger_data.document_weight(r, named.document_id)), 1)
        offset 0
    )
    limit p_pool;
end
$$;

-- The best p_pool passages by keywords, as many by vector, and those whose titles are in p_titles. The net widens until
-- enough of them may be shown, so nothing else can crowd a passage out.
create function ledger_data.search_passages(
    p_terms text[], p_titles text[], p_model text, p_query halfvec, p_pool integer, p_valid_at timestamptz,
    p_known_at timestamptz, p_min_weight float8
) returns table (passage ledger_data.passage_match, title text, documents bigint, rarity float8)
language plpgsql security definer as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    s ledger_data.term_statistics := ledger_data.weigh_terms(r, 'passage', p_terms);
    v_by_keywords boolean;
    v_net bigint;
    v_best bigint[];
    v_shown bigint[];
    v_found bigint[] := '{}';
begin
    foreach v_by_keywords in array array[true, false] loop
        v_net := p_pool * 5 / 4;
        loop
            v_best := case when v_by_keywords then ledger_data.best_by_keywords(r, 'passage', s, null, v_net)
                else ledger_data.best_by_vector(r, 'passage', p_model, p_query, null, v_net) end;
            v_shown := array(select c.chunk_no from unnest(v_best) best, ledger_data.visible_passage(r, best) c limit p_pool);
            exit when cardinality(v_shown) = p_pool or cardinality(v_best) < v_net;
            v_net := v_net * 8;
        end loop;
        v_found := array(select distinct unnest(v_found || v_shown));
    end loop;
    if cardinality(v_found) < p_pool then
        v_found := v_found || array(
            select c.chunk_no from (
                select chunk_no from ledger_data.chunks where tenant_id = r.tenant_id order by chunk_no offset 0
            ) rest, ledger_data.visible_passage(r, rest.chunk_no) c
            limit p_pool
        );
    end if;
    return query
    select m::ledger_data.passage_match, found.title, found.documents, (
        select sum(s.rarities[array_position(s.terms, word)]) from string_to_table(substr(found.title, 2), ' ') word
    )
    from (
        select distinct unnest(v_found) as chunk_no, null as title, null::bigint as documents
        union all
        select f.chunk_no, f.key, f.documents from ledger_data.filed_under(r, p_titles) f
    ) found, ledger_data.match_passage(r, found.chunk_no, s, p_model, p_query) m;
end
$$;

-- Files the items of texts_to_index, given as a map from number to [length, frequency of each term].
-- Among the records may be chunks that are gone, and changes of a title.
create function ledger_data.store_terms(p_record_nos bigint[], p_rows jsonb) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_refiled bigint[];
    v_chunk_nos bigint[];
    v_retitled bigint[];
    v_item_nos bigint[];
    v_totals ledger_data.search_totals[];
begin
    perform ledger_data.take_lock(v_tenant, 'index');
    v_refiled := array(
        select item_no from ledger_data.search_items
        where tenant_id = v_tenant and item_no = any(p_record_nos) and kind = 'passage'
    );
    perform ledger_data.unindex(v_tenant, v_refiled);
    with filed as (
        insert into ledger_data.search_items
        select v_tenant, item_no, kind, scopes, document_id, (filed -> 0)::integer, filed -> 1
        from (
            select chunk_no as item_no, 'passage' as kind, scopes, document_id from ledger_data.chunks
            where tenant_id = v_tenant and chunk_no = any(p_record_nos)
            union all
            select record_no, 'claim', scopes, document_id from ledger_data.claims
            where tenant_id = v_tenant and record_no = any(p_record_nos)
        ) o, lateral (select p_rows -> item_no::text as filed offset 0) f
        where filed is not null
        returning item_no, kind, scopes, length
    )
    select array(select item_no from filed), array(
        select (v_tenant, kind, scopes, ledger_data.digest(variadic scopes), count(*), sum(length))::ledger_data.search_totals
        from filed group by kind, scopes
    ) into v_item_nos, v_totals;
    insert into ledger_data.search_totals as t select * from unnest(v_totals)
    on conflict (tenant_id, kind, scopes_key) do update
    set items = t.items + excluded.items, length = t.length + excluded.length;

    insert into ledger_data.search_postings as p
    select v_tenant, kind, term, block_no, scopes_key, items, top_frequency, least_length, scopes, item_nos, frequencies,
        lengths, document_nos
    from (
        select kind, ledger_data.block_of(item_no) as block_no, scopes, ledger_data.digest(variadic scopes) as scopes_key,
            array_agg(item_no) as all_nos, array_agg(terms) as all_terms, array_agg(length) as all_lengths,
            array_agg(case when kind = 'passage' then (
                select record_no from ledger_data.documents d where tenant_id = v_tenant and d.document_id = i.document_id
            ) end) as all_documents
        from ledger_data.search_items i where tenant_id = v_tenant and item_no = any(v_item_nos)
        group by 1, 2, 3
    ) block, lateral (
        select t.key collate "C" as term, count(*) as items, max(frequency) as top_frequency, min(length) as least_length,
            array_agg(item_no) as item_nos, array_agg(frequency) as frequencies, array_agg(length) as lengths,
            array_agg(document_no) filter (where document_no is not null) as document_nos
        from unnest(all_nos, all_terms, all_lengths, all_documents) i (item_no, terms, length, document_no),
            jsonb_each(terms) t, lateral (select t.value::integer as frequency) f
        group by 1
    ) list
    on conflict (tenant_id, kind, term, block_no, scopes_key) do update
    set items = p.items + excluded.items, top_frequency = greatest(p.top_frequency, excluded.top_frequency),
        least_length = least(p.least_length, excluded.least_length), item_nos = p.item_nos || excluded.item_nos,
        frequencies = p.frequencies || excluded.frequencies, lengths = p.lengths || excluded.lengths,
        document_nos = p.document_nos || excluded.document_nos;

    v_chunk_nos := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and chunk_no = any(p_record_nos) order by 1
    );
    perform ledger_data.enqueue(v_tenant, 'embed_passages:' || model, v_chunk_nos, p_size => 64)
    from ledger_data.models(v_tenant) model;
    v_retitled := array(
        select distinct c.chunk_no from ledger_data.document_details t,
            lateral (select * from ledger_data.revisions where tenant_id = v_tenant and document_id = t.document_id offset 0) v,
            lateral (select * from ledger_data.chunks where tenant_id = v_tenant and revision_no = v.record_no offset 0) c
        where t.tenant_id = v_tenant and t.record_no = any(p_record_nos)
    );
    perform ledger_data.enqueue(v_tenant, 'index', v_retitled, p_size => 500);
end
$$;

-- What each of a query's terms that an item holds adds to its score.
create function ledger_data.term_scores(p_tenant text, s ledger_data.term_statistics, p_item_no bigint)
returns table (term text, score float8)
language sql stable as $$
    select term, ledger_data.bm25(rarity, (terms -> term)::float8, length, s.mean_length)
    from (
        select length, terms, unnest(s.terms) as term, unnest(s.rarities) as rarity
        from (
            select length, terms || '{}' as terms from ledger_data.search_items  -- unpacked once, not for each term
            where tenant_id = p_tenant and item_no = p_item_no offset 0
        ) item
    ) paired
    where terms ? term
$$;

-- The text of the chunks, and of the claims not yet indexed, among these records. It takes the `index` lock, so
-- nothing is erased before store_terms. A claim is filed under its own fields, which never change; names do, and
-- have their own index.
create function ledger_data.texts_to_index(p_record_nos bigint[])
returns table (item_no bigint, kind text, title text, text text)
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'index');
    return query
    select c.chunk_no, 'passage', left(ledger_data.title_of(v_tenant, c.revision_no, null), 500),
        ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end)
    from ledger_data.chunks c where c.tenant_id = v_tenant and c.chunk_no = any(p_record_nos)
    union all
    select c.record_no, 'claim', null, left(concat_ws(' ', c.subject_id, c.predicate, c.object_id, c.value #>> '{}'), 2000)
    from ledger_data.claims c
    where c.tenant_id = v_tenant and c.record_no = any(p_record_nos) and not exists (
        select from ledger_data.search_items i where i.tenant_id = v_tenant and i.item_no = c.record_no offset 0
    );
end
$$;

-- The title that was given with a revision, or else the document's latest.
create function ledger_data.title_of(p_tenant text, p_revision_no bigint, p_known_at timestamptz) returns text
language plpgsql stable as $$
begin
    return (
        select t.title from ledger_data.revisions v, lateral (
            select * from ledger_data.document_details t
            where t.tenant_id = p_tenant and t.document_id = v.document_id and (p_known_at is null or p_known_at >= (
                select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = t.entry_no
            ))
            order by t.revision = v.revision desc, t.record_no desc limit 1
        ) t
        where v.tenant_id = p_tenant and v.record_no = p_revision_no
    );
end
$$;

-- Takes items out of the keyword index. Needs the `index` lock.
create function ledger_data.unindex(p_tenant text, p_item_nos bigint[]) returns void
language plpgsql as $$
declare
    v_lists ledger_data.search_postings[];
begin
    if p_item_nos = '{}' then
        return;
    end if;
    with gone as (
        delete from ledger_data.search_items where tenant_id = p_tenant and item_no = any(p_item_nos) returning *
    ), lists as (
        delete from ledger_data.search_postings
        where tenant_id = p_tenant and ctid = any(array(
            select list.ctid
            from (
                select distinct kind, jsonb_object_keys(terms) as term, ledger_data.block_of(item_no) as block_no from gone
            ) filed, lateral (
                select ctid from ledger_data.search_postings
                where tenant_id = p_tenant and kind = filed.kind and term = filed.term and block_no = filed.block_no offset 0
            ) list
        ))
        returning *
    ), counted as (
        update ledger_data.search_totals t set items = t.items - less.items, length = t.length - less.length
        from (select kind, scopes, count(*) as items, sum(length) as length from gone group by 1, 2) less
        where t.tenant_id = p_tenant and t.kind = less.kind and t.scopes = less.scopes
    )
    select array_agg(lists::ledger_data.search_postings) into v_lists from lists;
    insert into ledger_data.search_postings
    select p_tenant, kind, term, block_no, scopes_key, count(*), max(frequency), min(length), scopes, array_agg(item_no),
        array_agg(frequency), array_agg(length), array_agg(document_no) filter (where kind = 'passage')
    from unnest(v_lists), unnest(item_nos, frequencies, lengths, document_nos) p (item_no, frequency, length, document_no)
    where item_no not in (select unnest(p_item_nos))
    group by kind, term, block_no, scopes_key, scopes;
    delete from ledger_data.search_totals where tenant_id = p_tenant and items = 0;
end
$$;

-- A chunk, if a reading may be shown it: its revision is the current one, and its document stands and weighs enough.
create function ledger_data.visible_passage(r ledger_data.reading, p_chunk_no bigint) returns setof ledger_data.chunks
language sql stable as $$
    select c.* from ledger_data.chunks c
    where c.tenant_id = r.tenant_id and c.chunk_no = p_chunk_no and c.scopes <@ r.scopes
        and c.revision_no + 0 = (  -- the sum keeps the planner on the primary key
            select p.revision_no from ledger_data.publications p
            where p.tenant_id = r.tenant_id and p.document_id = c.document_id and p.published_at <= r.valid_at
                and (r.known_at is null or r.known_at >= (
                    select s.known_at from ledger_data.seals s where s.tenant_id = r.tenant_id and s.entry_no = p.entry_no
                ))
            order by p.published_at desc, p.record_no desc limit 1
        )
        and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, c.document_id, null, r.known_at))
        and (r.min_weight = 0 or r.min_weight <= (select weight from ledger_data.document_weight(r, c.document_id)))
    offset 0
$$;

-- Terms that no visible item holds are left out.
create function ledger_data.weigh_terms(r ledger_data.reading, p_kind text, p_terms text[])
returns ledger_data.term_statistics
language plpgsql stable as $$
declare
    v_items float8;
    s ledger_data.term_statistics;
begin
    select sum(items), greatest(sum(length) / sum(items), 1) into v_items, s.mean_length from ledger_data.search_totals
    where tenant_id = r.tenant_id and kind = p_kind and scopes <@ r.scopes;
    select array_agg(term order by n, term), array_agg(rarity order by n, term), array_agg(n order by n, term),
        array_agg(ledger_data.bm25(rarity, top_frequency, least_length, s.mean_length) order by n, term)
    into s.terms, s.rarities, s.items, s.ceilings
    from (
        select term, sum(items) as n, max(top_frequency) as top_frequency, min(least_length) as least_length
        from ledger_data.search_postings
        where tenant_id = r.tenant_id and kind = p_kind and term = any(p_terms) and scopes <@ r.scopes
        group by term
    ) counted, lateral (select ln(1 + (v_items - n + 0.5) / (n + 0.5)) / ln(1 + v_items) as rarity) weighed;
    return s;
end
$$;

-- 128 bits as hex. The array's own quoting keeps its parts apart.
create function ledger_data.digest(variadic p_parts text[]) returns text
language sql stable as $$
    select encode(substr(sha256(convert_to(p_parts::text, 'UTF8')), 1, 16), 'hex')
$$;

create function ledger_data.episode_id(p_document_id text, p_revision text) returns text
language sql stable as $$
    select 'ep_' || ledger_data.digest(p_document_id, p_revision)
$$;

-- The characters of a span, fetching only the bytes between the marks around it.
create function ledger_data.excerpt(p_body bytea, p_marks integer[], p_start integer, p_end integer) returns text
language sql stable as $$
    select substr(
        convert_from(
            substring(
                p_body from p_marks[p_start / 2000 + 1] + 1
                for p_marks[(p_end - 1) / 2000 + 2] - p_marks[p_start / 2000 + 1]
            ),
            'UTF8'
        ),
        p_start % 2000 + 1,
        p_end - p_start
    )
$$;

-- Does a revision hold a claim's quote, anywhere? "Fleet: 14" is not held by "Fleet: 140": an end of the quote that
-- was the end of a word must still be one.
create function ledger_data.holds_quote(p_revision_no bigint, p_claim ledger_data.claims) returns boolean
language plpgsql stable as $$
declare
    v_quote text;
    v_starts_word boolean;
    v_ends_word boolean;
    v_length integer;
    v_shift integer;
    v_pieces text[];
    w record;
begin
    if p_revision_no = p_claim.revision_no then
        return true;
    end if;
    select quote, not ledger_data.runs_on(left(around, margin), quote),
        not ledger_data.runs_on(quote, substr(around, margin + length(quote) + 1))
    into v_quote, v_starts_word, v_ends_word
    from (
        select least(p_claim.span_start, 2) as margin, ledger_data.quote(
            p_claim.tenant_id, p_claim.revision_no, greatest(p_claim.span_start - 2, 0),
            least(p_claim.span_end + 2, p_claim.revision_length)
        ) as around
        offset 0
    ) a, substr(around, margin + 1, p_claim.span_end - p_claim.span_start) quote;
    select length, length - p_claim.revision_length into v_length, v_shift
    from ledger_data.revisions where tenant_id = p_claim.tenant_id and record_no = p_revision_no;

    -- After one edit a quote is as far from the start, or from the end, as it was. After several it is
    -- usually near those places. Only otherwise is all the text read.
    for w in
        select greatest(p_claim.span_start + back, 0) as first, least(p_claim.span_end + ahead, v_length) as last
        from (values
            (-2, 2), (v_shift - 2, v_shift + 2), (least(v_shift, 0) - 20000, greatest(v_shift, 0) + 20000),
            (-p_claim.span_start, v_length)
        ) reach (back, ahead)
    loop
        continue when w.first >= w.last;
        -- Ruling it out on the bytes is much cheaper than decoding a long text.
        exit when w.last - w.first = v_length and (
            select position(convert_to(v_quote, 'UTF8') in body) = 0 from ledger_data.revisions
            where tenant_id = p_claim.tenant_id and record_no = p_revision_no
        );
        v_pieces := string_to_array(ledger_data.quote(p_claim.tenant_id, p_revision_no, w.first, w.last), v_quote);
        for n in 2..cardinality(v_pieces) loop
            -- Where the window cuts off what is beside the quote, a wider one decides.
            continue when n = 2 and w.first > 0 and length(v_pieces[1]) < 2
                or n = cardinality(v_pieces) and w.last < v_length and length(v_pieces[n]) < 2;
            if not (v_starts_word and ledger_data.runs_on(v_pieces[n - 1], v_quote))
                and not (v_ends_word and ledger_data.runs_on(v_quote, v_pieces[n])) then
                return true;
            end if;
        end loop;
        exit when w.first = 0 and w.last = v_length;
    end loop;
    return false;
end
$$;

-- A time as text that no session setting changes.
create function ledger_data.instant_key(p_time timestamptz) returns text
language sql immutable as $$
    select encode(timestamptz_send(p_time), 'hex')
$$;

-- The byte offsets of every 2,000th character of UTF-8 text, and of its end.
create function ledger_data.marks(p_body bytea) returns integer[]
language plpgsql immutable as $$
declare
    v_body bytea := p_body || ''::bytea;  -- fetches a stored value once
    v_size integer := length(v_body);
    v_marks integer[] := array[0];
    v_at integer := 0;
    v_end integer;
begin
    while v_at < v_size loop
        -- Enough bytes for 2,000 characters of any width, cut between characters.
        v_end := least(v_at + 8004, v_size);
        while v_end < v_size and get_byte(v_body, v_end) & 192 = 128 loop
            v_end := v_end - 1;
        end loop;
        v_at := v_at + octet_length(left(convert_from(substring(v_body from v_at + 1 for v_end - v_at), 'UTF8'), 2000));
        v_marks := v_marks || v_at;
    end loop;
    return v_marks;
end
$$;

create function ledger_data.quote(p_tenant text, p_revision_no bigint, p_start integer, p_end integer) returns text
language plpgsql stable as $$
begin
    return (
        select ledger_data.excerpt(body, marks, p_start, p_end) from ledger_data.revisions
        where tenant_id = p_tenant and record_no = p_revision_no
    );
end
$$;

-- Would these two texts, side by side, make one word or number? Only scripts that put spaces between words count.
create function ledger_data.runs_on(p_before text, p_after text) returns boolean
language sql immutable as $$
    select (right(p_before, 2) || chr(1) || left(p_after, 2))
        ~ '[0-9A-Za-z\u00c0-\u052f]\u0001[0-9A-Za-z\u00c0-\u052f]|[0-9]\u0001[.,][0-9]|[0-9][.,]\u0001[0-9]'
$$;

-- Tells values apart as the rules do: 1 is 1.0, but neither "1" nor the entity 1.
create function ledger_data.value_key(p_object_id text, p_value jsonb) returns uuid
language sql stable as $$
    select ledger_data.digest(
        p_object_id,
        case jsonb_typeof(p_value) when 'number' then trim_scale(p_value::numeric)::text else p_value::text end
    )::uuid
$$;

-- Keeps vectors of this model from now on, and queues the claims, names and chunks that are there already.
create function ledger_data.add_embedder(p_model text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
    v_chunk_nos bigint[];
    v_backfill_no bigint;
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    insert into ledger_data.embedders values (v_tenant, p_model) on conflict do nothing;
    if found then
        v_claim_nos := array(
            select record_no from ledger_data.claims where tenant_id = v_tenant order by 1
        );
        perform ledger_data.enqueue_embedding(v_tenant, p_model, v_claim_nos);
        perform ledger_data.enqueue_name_vectors(v_tenant, p_model);
        perform ledger_data.take_lock(v_tenant, 'index');
        v_chunk_nos := array(
            select chunk_no from ledger_data.chunks where tenant_id = v_tenant order by 1
        );
        perform ledger_data.enqueue(v_tenant, 'embed_passages:' || p_model, v_chunk_nos, p_size => 64);
        v_backfill_no := nextval('ledger_data.numbers');
        update ledger_data.embedders set backfill_no = v_backfill_no where tenant_id = v_tenant and model = p_model;
    end if;
end
$$;

-- The models that the caller's tenant has vectors of, newest first.
create function ledger_data.embedding_models() returns table (model text, is_whole boolean)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select e.model, e.is_whole from ledger_data.embedders e where e.tenant_id = v_tenant order by e.backfill_no desc;
end
$$;

-- Each embedding worker has a queue for each model, such as `embed_passages:MODEL`.
create function ledger_data.embeds_with(p_queue text, p_model text) returns boolean
language sql immutable as $$
    select p_queue like 'embed%' and substr(p_queue, strpos(p_queue, ':') + 1) = p_model
$$;

create function ledger_data.enqueue_embedding(p_tenant text, p_model text, p_claim_nos bigint[]) returns void
language plpgsql as $$
begin
    perform ledger_data.enqueue(p_tenant, 'embed:' || p_model, p_claim_nos, p_size => 1000);
end
$$;

-- Brings these items' signs into line with their vectors, which may be gone. Needs the `embed` lock.
create function ledger_data.file_signs(p_tenant text, p_model text, p_kind text, p_item_nos bigint[]) returns void
language plpgsql as $$
begin
    with blocks as (
        delete from ledger_data.vector_signs
        where tenant_id = p_tenant and model = p_model and kind = p_kind
            and block_no = any(array(select distinct ledger_data.block_of(n) from unnest(p_item_nos) n))
        returning scopes, item_nos, signs
    )
    insert into ledger_data.vector_signs
    select p_tenant, p_model, p_kind, ledger_data.block_of(item_no), ledger_data.digest(variadic scopes), count(*), scopes,
        array_agg(item_no), array_agg(signs)
    from (
        select * from (select unnest(item_nos) as item_no, scopes, unnest(signs) as signs from blocks) listed
        where item_no not in (select unnest(p_item_nos))
        union all
        select item_no, scopes, ledger_data.signs(embedding) from ledger_data.stored_vectors(p_tenant, p_model, p_kind)
        where item_no = any(p_item_nos)
    ) items
    group by 4, scopes;
end
$$;

-- Drops the vectors of a document that is being erased, and of these claims. Needs the `embed` lock.
create function ledger_data.forget_vectors(p_tenant text, p_document_id text, p_claim_nos bigint[]) returns void
language plpgsql as $$
declare
    v_chunk_nos bigint[] := array(
        select c.chunk_no from ledger_data.revisions v,
            lateral (select * from ledger_data.chunks where tenant_id = p_tenant and revision_no = v.record_no offset 0) c
        where v.tenant_id = p_tenant and v.document_id = p_document_id
        union
        -- Chunks that were replaced keep their signs until these jobs run, and nothing says whose they were.
        select n from ledger_data.jobs j, unnest(j.record_nos) n
        where j.tenant_id = p_tenant and j.queue like 'embed\_passages:%'
            and not exists (select from ledger_data.chunks where tenant_id = p_tenant and chunk_no = n offset 0)
    );
    v_model text;
begin
    delete from ledger_data.passage_vectors where tenant_id = p_tenant and chunk_no = any(v_chunk_nos);
    for v_model in select model from ledger_data.embedders where tenant_id = p_tenant loop
        delete from ledger_data.fact_vectors where tenant_id = p_tenant and model = v_model and claim_no = any(p_claim_nos);
        perform ledger_data.file_signs(p_tenant, v_model, 'claim', p_claim_nos);
        perform ledger_data.file_signs(p_tenant, v_model, 'passage', v_chunk_nos);
    end loop;
end
$$;

create function ledger_data.models(p_tenant text) returns setof text
language plpgsql stable as $$
begin
    return query select model from ledger_data.embedders where tenant_id = p_tenant;
end
$$;

-- What these chunks should be embedded as. The title says whom "she" and "the company" mean.
create function ledger_data.passage_texts(p_tenant text, p_chunk_nos bigint[])
returns table (chunk_no bigint, scopes text[], text text, digest text)
language sql stable as $$
    select c.chunk_no, c.scopes, t.text, ledger_data.digest(c.document_id, t.text)
    from ledger_data.chunks c, lateral (
        select concat_ws(
            e'\n', left(ledger_data.title_of(p_tenant, c.revision_no, null), 500),
            ledger_data.quote(p_tenant, c.revision_no, c.span_start, c.span_end)
        ) as text
        offset 0
    ) t
    where c.tenant_id = p_tenant and c.chunk_no = any(p_chunk_nos)
$$;

create function ledger_data.passages_to_embed(p_model text, p_chunk_nos bigint[]) returns table (digest text, text text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
begin
    return query
    select distinct t.digest, t.text from (select * from ledger_data.passage_texts(v_tenant, p_chunk_nos) offset 0) t
    where not exists (
        select from (
            select model from ledger_data.passage_vectors v where v.tenant_id = v_tenant and v.digest = t.digest offset 0
        ) stored
        where model = p_model
    );
end
$$;

-- What each standing value among these claims should be embedded as. Names are read with the value's own scopes.
create function ledger_data.sentences(r ledger_data.reading, p_claim_nos bigint[])
returns table (claim_no bigint, sentence text)
language sql stable as $$
    with standing as materialized (
        select min(claim_no) as claim_no, scopes, scopes::text as prefix, subject_id, predicate, object_id,
            min(value #>> '{}') as value
        from ledger_data.known_claims(r, p_claim_nos)
        where stands
        group by value_key, subject_id, predicate, object_id, scopes
    ), named as materialized (
        -- Each entity is looked up once, however many of the values name it.
        select jsonb_object_agg(prefix || id, left(e.name, 2000)) as names
        from (select distinct prefix, unnest(array[subject_id, object_id]) as id from standing) ends,
            ledger_data.entity_record(r, prefix::text[], id) e
    )
    select claim_no, left(concat_ws(
        ' ', coalesce(names ->> (prefix || subject_id), subject_id), lower(translate(predicate, '_', ' ')),
        coalesce(names ->> (prefix || object_id), object_id, value)
    ), 2000)
    from named, standing
$$;

-- Bound now, like `similarity`.
create function ledger_data.signs(a halfvec) returns varbit
language sql immutable
return binary_quantize(a);

create function ledger_data.unlike_signs(a varbit, b varbit) returns float8
language sql immutable
return hamming_distance(a, b);

-- A standard SQL body binds the operator now, in whichever schema pgvector is.
create function ledger_data.similarity(a halfvec, b halfvec) returns float8
language sql immutable
return 1 - (a <=> b);

-- Takes an embedding for each digest. A chunk that was erased during the model call is left out.
create function ledger_data.store_passage_vectors(p_model text, p_chunk_nos bigint[], p_digests text[], p_embeddings halfvec[])
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_missed bigint[];
    v_wanted ledger_data.passage_vectors[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    select array_agg((v_tenant, t.chunk_no, p_model, t.scopes, t.digest, coalesce(p_embeddings[place], (
        select v.embedding from ledger_data.passage_vectors v
        where v.tenant_id = v_tenant and v.digest = t.digest and v.model = p_model limit 1
    )))::ledger_data.passage_vectors) into v_wanted
    from ledger_data.passage_texts(v_tenant, p_chunk_nos) t, array_position(p_digests, t.digest) place;
    insert into ledger_data.passage_vectors select * from unnest(v_wanted) where embedding is not null
    on conflict (tenant_id, chunk_no, model) do update set digest = excluded.digest, embedding = excluded.embedding;
    v_missed := array(select chunk_no from unnest(v_wanted) where embedding is null);
    perform ledger_data.file_signs(v_tenant, p_model, 'passage', p_chunk_nos);
    -- The title changed meanwhile, or the vector that was to be reused is gone.
    perform ledger_data.enqueue(v_tenant, 'embed_passages:' || p_model, v_missed, p_size => 64);
end
$$;

-- Stores what vector_changes found for p_claim_nos, given an embedding for each sentence. If the mark has moved during
-- the model call, only what is still wanted is stored: so nothing withdrawn meanwhile is, and no later job is undone.
-- Any other change has a job still to come.
create function ledger_data.store_vectors(
    p_model text, p_claim_nos bigint[], p_mark text, p_changed_nos bigint[], p_sentences text[], p_embeddings halfvec[]
) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_mark text;
    v_changed_nos bigint[] := p_changed_nos;
    v_wanted jsonb;
    v_missed bigint[];
    v_change_no bigint;
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    v_mark := ledger_data.vectors_mark(v_tenant, p_model);
    if v_mark is null then
        return;
    elsif v_mark is distinct from p_mark then
        select claim_nos, jsonb_object(claim_nos::text[], sentences) into v_changed_nos, v_wanted
        from ledger_data.vector_changes(p_model, p_claim_nos);
    end if;
    v_change_no := nextval('ledger_data.numbers');
    update ledger_data.embedders set change_no = v_change_no where tenant_id = v_tenant and model = p_model;
    if v_changed_nos = '{}' then
        return;
    end if;
    delete from ledger_data.fact_vectors where tenant_id = v_tenant and model = p_model and claim_no = any(v_changed_nos);
    with stored as (
        insert into ledger_data.fact_vectors
        select v_tenant, p_model, claim_no,
            (select scopes from ledger_data.claims where tenant_id = v_tenant and record_no = claim_no), sentence, embedding
        from (select unnest(p_changed_nos) as claim_no, unnest(p_sentences) as sentence, unnest(p_embeddings) as embedding) given
        where sentence is not null and (v_wanted is null or sentence = v_wanted ->> claim_no::text)
        returning claim_no
    )
    select array(
        select key::bigint from jsonb_each_text(v_wanted) where value is not null except select claim_no from stored order by 1
    ) into v_missed;
    perform ledger_data.enqueue_embedding(v_tenant, p_model, v_missed);
    perform ledger_data.file_signs(v_tenant, p_model, 'claim', v_changed_nos);
end
$$;

create function ledger_data.stored_vectors(p_tenant text, p_model text, p_kind text)
returns table (item_no bigint, scopes text[], embedding halfvec)
language sql stable as $$
    select claim_no, scopes, embedding from ledger_data.fact_vectors
    where p_kind = 'claim' and tenant_id = p_tenant and model = p_model
    union all
    select chunk_no, scopes, embedding from ledger_data.passage_vectors
    where p_kind = 'passage' and tenant_id = p_tenant and model = p_model
$$;

-- Lets a model that has caught up serve, and drops the vectors and jobs of the models that came before it.
create function ledger_data.switch_embedder(p_model text) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_backfill_no bigint;
    v_old text;
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'embed', 'index']) name;
    update ledger_data.embedders set is_whole = true
    where tenant_id = v_tenant and model = p_model and v_tenant in (select ledger_data.tenants_backfilled(p_model))
    returning backfill_no into v_backfill_no;
    for v_old in
        delete from ledger_data.embedders where tenant_id = v_tenant and backfill_no < v_backfill_no returning model
    loop
        insert into ledger_data.retired_embedders values (v_tenant, v_old, clock_timestamp())
        on conflict (tenant_id, model) do update set retired_at = excluded.retired_at;
        delete from ledger_data.fact_vectors where tenant_id = v_tenant and model = v_old;
        delete from ledger_data.passage_vectors where tenant_id = v_tenant and model = v_old;
        delete from ledger_data.vector_signs where tenant_id = v_tenant and model = v_old;
        with gone as (
            delete from ledger_data.name_vectors where tenant_id = v_tenant and model = v_old returning name_no, keys
        )
        delete from ledger_data.name_keys
        where tenant_id = v_tenant and ctid = any(array(
            select (select ctid from ledger_data.name_keys where tenant_id = v_tenant and key = filed and name_no = gone.name_no)
            from gone, unnest(keys) filed
        ));
        delete from ledger_data.jobs
        where tenant_id = v_tenant and (queue, job_no) in (
            select queue, job_no from ledger_data.jobs
            where tenant_id = v_tenant and ledger_data.embeds_with(queue, v_old) for update skip locked
        );
    end loop;
end
$$;

-- The tenants in which a model has just caught up with all that was there before it.
create function ledger_data.tenants_backfilled(p_model text) returns setof text
language plpgsql stable security definer as $$
begin
    return query
    select e.tenant_id from ledger_data.embedders e
    where e.model = p_model and not e.is_whole and not exists (
        select from ledger_data.jobs j
        where j.tenant_id = e.tenant_id and j.job_no < e.backfill_no and ledger_data.embeds_with(j.queue, p_model)
    );
end
$$;

-- The tenants for which a worker that started at p_since should add its model.
create function ledger_data.tenants_without(p_model text, p_since timestamptz) returns setof text
language plpgsql stable security definer as $$
begin
    return query
    select tenant_id from ledger_data.audiences
    union select tenant_id from ledger_data.search_totals
    except select tenant_id from ledger_data.embedders where model = p_model
    except select tenant_id from ledger_data.retired_embedders where model = p_model and retired_at > p_since;
end
$$;

-- The vectors of these claims' values that are missing or stale, each with its sentence, or with none if it should go.
-- Those come last. The mark is no later than they are, for store_vectors.
create function ledger_data.vector_changes(
    p_model text, p_claim_nos bigint[], out mark text, out claim_nos bigint[], out sentences text[]
)
language plpgsql stable security definer as $$
declare
    v_mark text := ledger_data.vectors_mark(ledger.tenant(), p_model);
    r ledger_data.reading := ledger_data.whole_reading(ledger.tenant());
    v_fellows bigint[] := ledger_data.fellow_claims(r, p_claim_nos, p_same_value => true);
begin
    mark := v_mark;
    select coalesce(array_agg(claim_no order by wanted.sentence is null, claim_no), '{}'),
        coalesce(array_agg(wanted.sentence order by wanted.sentence is null, claim_no), '{}')
    into claim_nos, sentences
    from ledger_data.sentences(r, v_fellows) wanted
    full join (
        select claim_no, sentence from ledger_data.fact_vectors
        where tenant_id = r.tenant_id and model = p_model and claim_no = any(v_fellows)
    ) stored using (claim_no)
    where wanted.sentence is distinct from stored.sentence;
end
$$;

-- Changes whenever a job stores a model's fact vectors, and with each withdrawal. Null if the model is not in use.
create function ledger_data.vectors_mark(p_tenant text, p_model text) returns text
language sql stable as $$
    select concat(change_no, ' ', (select max(record_no) from ledger_data.withdrawals where tenant_id = p_tenant))
    from ledger_data.embedders where tenant_id = p_tenant and model = p_model
$$;

-- Every tenant's audiences, and whether each one's graph can be used.
create function ledger_data.audience_graphs(p_tenant text default null)
returns table (tenant_id text, scopes text[], graph_name text, graph_state text)
language plpgsql stable security definer as $$
begin
    for tenant_id, scopes, graph_name in
        select a.tenant_id, a.scopes, a.graph_name from ledger_data.audiences a
        where p_tenant is null or a.tenant_id = p_tenant order by 1, 2
    loop
        graph_state := ledger_data.graph_state(graph_name);
        return next;
    end loop;
end
$$;

-- Waits for the job that is writing the graphs, which may take longer than a worker waits for other locks.
create function ledger_data.await_graphs(p_tenant text) returns void
language plpgsql set lock_timeout = '30s' as $$
begin
    perform ledger_data.take_lock(p_tenant, 'graph');
    if exists (select from ledger_data.graph_changes where tenant_id = p_tenant) then
        raise sqlstate 'LG005' using message = 'The graphs are behind the stored facts.';
    end if;
end
$$;

-- The name of the graph for the caller's tenant and scopes, or an error that says why there is none to read.
create function ledger_data.caller_graph() returns text
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger.tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_graph text;
begin
    select graph_name into v_graph from ledger_data.audiences where tenant_id = v_tenant and scopes = v_scopes;
    if ledger_data.graph_state(null) = 'no AGE' then
        raise sqlstate 'LG004' using
            message = 'Cypher needs Apache AGE, which this server lacks. See docs/deploying.md for one that has it.';
    elsif not exists (select from ledger_data.audiences where tenant_id = v_tenant) then
        raise sqlstate 'LG002' using
            message = format('Tenant %s has no graph yet. Load something, and run `ledger work`.', v_tenant);
    elsif not found then
        raise sqlstate 'LG002' using message = format(
            'Tenant %s has no audience for the scopes %s. Run `ledger work` if they are new, or declare one with '
            '`ledger add-audience`.', v_tenant, array_to_string(v_scopes, ', ')
        );
    end if;
    case ledger_data.graph_state(v_graph)
        when 'not built' then
            raise sqlstate 'LG002' using message = 'The graph is not built yet. Run `ledger work`.';
        when 'broken' then
            raise sqlstate 'LG004' using message = 'The graph is broken, as after a restore. `ledger work` makes it again.';
        else
            return v_graph;
    end case;
end
$$;

-- How long a value surely keeps its status as scores move, or null for ever. In one half-life a score at most halves
-- or doubles, so it cannot meet min_score or the winner sooner than this. Each visit gives a closer bound, down to an hour.
-- Where the value and the winner each rest on one ageing claim, they halve in step: the order then holds until the gap is
-- lost in rounding, and for ever if they are twins in support and age.
create function ledger_data.days_until_decay_matters(
    p_status text, p_score float8, p_best_score float8, p_min_score float8, p_half_life_days float8,
    p_any_rising boolean, p_in_step boolean, p_are_twins boolean
) returns float8
language sql immutable as $$
    select case when p_half_life_days is not null then nullif(least(
        case when p_min_score > 0 and (p_status in ('current', 'conflict') or p_status = 'faded' and p_any_rising)
            then least(365000, greatest(
                p_half_life_days * abs(ln(greatest(p_score, 1e-9) / greatest(p_min_score, 1e-9))) / ln(2) * 0.999,
                least(1 / 24.0, p_half_life_days / 1000)
            ))
        end,
        case when p_status = 'conflict' and (p_any_rising or greatest(p_score, p_best_score) > 0 and p_are_twins is not true)
            then least(365000, greatest(
                p_half_life_days * ln(
                    greatest(p_score - 1e-9, p_best_score - 1e-9, 1e-9) / (least(p_score, p_best_score) + 1e-9)
                ) / ln(2) / 2,
                case when p_in_step and not p_any_rising
                    then p_half_life_days * ln(greatest(p_best_score - p_score, 1e-9) / 4e-9) / ln(2) end,
                least(1 / 24.0, p_half_life_days / 1000)
            ))
        end,
        'infinity'
    ), 'infinity') end
$$;

-- Keeps an audience for the caller's scopes from now on.
create function ledger_data.declare_audience() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_audience_no bigint;
    v_entity_ids text[];
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    perform ledger_data.sync_audiences(v_tenant);
    update ledger_data.audiences set is_declared = true where tenant_id = v_tenant and scopes = v_scopes;
    if not found then
        insert into ledger_data.audiences (tenant_id, scopes, is_declared) values (v_tenant, v_scopes, true)
        returning audience_no into v_audience_no;
        perform ledger_data.sync_audiences(v_tenant, p_backfill => false);
        perform ledger_data.enqueue_projection(v_tenant, v_audience_no);
        perform ledger_data.take_lock(v_tenant, 'embed');
        v_entity_ids := array(
            select entity_id from ledger_data.entity_names where tenant_id = v_tenant and is_extracted
        );
        perform ledger_data.mark_undescribed(v_tenant, v_entity_ids);
    end if;
end
$$;

create function ledger_data.drop_audience_views(a ledger_data.audiences) returns void
language plpgsql as $$
begin
    perform ledger_data.take_lock(a.tenant_id, 'graph');
    delete from ledger_data.graph_changes where tenant_id = a.tenant_id and audience_no = a.audience_no;
    if a.graph_name is not null then
        perform ledger_data.drop_graph(a.graph_name);
    end if;
    delete from ledger_data.facts where tenant_id = a.tenant_id and audience_no = a.audience_no;
    delete from ledger_data.vertices where tenant_id = a.tenant_id and audience_no = a.audience_no;
    delete from ledger_data.communities where tenant_id = a.tenant_id and audience_no = a.audience_no;
    delete from ledger_data.community_progress where tenant_id = a.tenant_id and audience_no = a.audience_no;
end
$$;

-- Throws away all that can be rebuilt. Needs the `project`, `graph` and `embed` locks.
create function ledger_data.drop_views(p_tenant text) returns void
language plpgsql as $$
declare
    a ledger_data.audiences;
begin
    for a in select * from ledger_data.audiences where tenant_id = p_tenant loop
        perform ledger_data.drop_audience_views(a);
    end loop;
    delete from ledger_data.audiences where tenant_id = p_tenant and not is_declared;
    update ledger_data.audiences set graph_name = null where tenant_id = p_tenant;
    delete from ledger_data.fact_vectors where tenant_id = p_tenant;
    delete from ledger_data.vector_signs where tenant_id = p_tenant;
    delete from ledger_data.embedders where tenant_id = p_tenant;
    perform ledger_data.drop_entity_views(p_tenant);
    perform ledger_data.drop_search_views(p_tenant);
    delete from ledger_data.jobs
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and (queue in ('project', 'decay', 'expire', 'communities', 'summarise') or queue like 'embed:%')
        for update skip locked
    );
end
$$;

-- Queues all of a tenant for one audience or, with a null, for all.
create function ledger_data.enqueue_projection(p_tenant text, p_audience_no bigint) returns void
language plpgsql as $$
declare
    v_scopes text[] := coalesce(
        (select scopes from ledger_data.audiences where tenant_id = p_tenant and audience_no = p_audience_no),
        ledger_data.all_scopes(p_tenant)
    );
    v_record_nos bigint[];
begin
    v_record_nos := array(
        -- In this order a fact's claims share a job, and it is projected once.
        (select record_no from ledger_data.claims where tenant_id = p_tenant and scopes <@ v_scopes
            order by subject_id, predicate, value_key)
        union all
        select record_no from ledger_data.events where tenant_id = p_tenant and scopes <@ v_scopes
    );
    perform ledger_data.enqueue(p_tenant, 'project', v_record_nos, p_audience_no => p_audience_no);
end
$$;

create function ledger_data.rebuild() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_entity_nos bigint[];
    v_chunk_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['project', 'graph', 'embed']) name;
    perform ledger_data.drop_views(v_tenant);
    perform ledger_data.sync_audiences(v_tenant, p_backfill => false);
    perform ledger_data.enqueue_projection(v_tenant, null);
    v_entity_nos := array(
        select record_no from ledger_data.entities where tenant_id = v_tenant order by 1
    );
    perform ledger_data.enqueue_names(v_tenant, v_entity_nos);
    v_chunk_nos := array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant order by 1
    );
    perform ledger_data.enqueue(v_tenant, 'index', v_chunk_nos, p_size => 500);
end
$$;

-- Records the changes of status among an audience's fresh versions. Each version is followed by the
-- narrowest audience that can see it, so those that a set in p_narrower covers are left out.
create function ledger_data.record_transitions(
    e ledger_data.entry, a ledger_data.audiences, p_versions ledger_data.projected_version[], p_narrower text[],
    p_now timestamptz
) returns void
language plpgsql as $$
begin
    with changed as materialized (
        select v.version_id, v.version_no, v.status from unnest(p_versions) v
        where v.status <> 'future'
            and v.status <> coalesce((
                select t.status from ledger_data.transitions t
                where t.tenant_id = a.tenant_id and t.version_id = v.version_id
                order by t.entry_no desc, t.record_no desc limit 1
            ), 'current')
            and (p_narrower = '{}' or not exists (select from unnest(p_narrower) n where v.scopes <@ n::text[]))
    )
    insert into ledger_data.transitions
    select e.*, a.scopes, nextval('ledger_data.numbers'), gen_random_uuid(), changed.*, p_now from changed;
end
$$;

-- Brings the stored facts into line for the facts of these records, records transitions, and leaves the changes for
-- write_graphs. It runs while the job before it writes its graphs. If that job has not got so far, or has died,
-- this raises LG005: then write the graphs, and call it again.
-- With p_job_no, a fact that was stored after that job had been queued is left alone. In a large load, a fact with a long
-- history would otherwise be worked out again by every job.
create function ledger_data.refresh(
    p_record_nos bigint[], p_audience_no bigint, p_now timestamptz, p_actor text, p_job_no bigint default null
) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_seen_no bigint;
    v_fellows bigint[];
    v_fresh bigint[];
    v_touched bigint[];
    v_gone ledger_data.facts[];
    v_versions ledger_data.projected_version[];
    v_changes ledger_data.graph_changes[];
    v_done text[] := '{}';
    a ledger_data.audiences;
    e ledger_data.entry;
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'project');
    -- A job that tells of a change to claims is queued under the `decide` lock, so any later decision shows that it committed.
    v_seen_no := coalesce((select max(record_no) from ledger_data.decisions where tenant_id = v_tenant), 0);
    perform ledger_data.sync_audiences(v_tenant);
    e := ledger_data.open_entry(v_tenant, p_actor);
    r := ledger_data.reading_for(v_tenant, null, p_now);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos);
    for a in
        select * from ledger_data.audiences where tenant_id = v_tenant order by cardinality(scopes), audience_no
    loop
        if p_audience_no is null or a.audience_no = p_audience_no then
            r.scopes := a.scopes;
            v_fresh := array(
                select fact_no from ledger_data.facts
                where tenant_id = v_tenant and audience_no = a.audience_no and fact_no = any(v_fellows) and seen_no > p_job_no
            );
            v_touched := case when v_fresh = '{}' then v_fellows else array(
                select unnest(v_fellows) except select unnest(ledger_data.fellow_claims(r, v_fresh)) order by 1
            ) end;
            select * into v_gone, v_versions from ledger_data.store_facts(r, a.audience_no, v_touched, v_seen_no);
            perform ledger_data.record_transitions(e, a, v_versions, v_done, r.valid_at);
            perform ledger_data.note_changed_facts(a, v_touched, v_gone);
            if ledger_data.graph_state(a.graph_name) = 'ready' then
                v_changes := v_changes
                    || (v_tenant, a.audience_no, r, v_touched, p_record_nos, v_gone, v_versions)::ledger_data.graph_changes;
            end if;
        end if;
        v_done := v_done || a.scopes::text;
    end loop;
    perform ledger_data.await_graphs(v_tenant);
    insert into ledger_data.graph_changes select * from unnest(v_changes);
end
$$;

-- Where AGE came after the facts, a restore broke a graph, or a worker left a change unwritten and lost its job,
-- queues a job of no records: running it mends the graphs.
create function ledger_data.schedule_graphs() returns void
language plpgsql security definer as $$
begin
    with idle as materialized (
        select a.tenant_id, a.graph_name, exists (select from ledger_data.graph_changes where tenant_id = a.tenant_id)
            and not exists (select from ledger_data.jobs where tenant_id = a.tenant_id and queue in ('expire', 'decay'))
            as is_left_behind
        from ledger_data.audiences a
        where not exists (select from ledger_data.jobs where tenant_id = a.tenant_id and queue = 'project')
    )
    insert into ledger_data.jobs (tenant_id, queue, record_nos, size)
    select distinct tenant_id, 'project', '{}'::bigint[], 0 from idle
    where is_left_behind or ledger_data.graph_state(graph_name) in ('not built', 'broken');
end
$$;

-- Replaces an audience's stored facts for these claims, which must be whole facts.
-- Returns the facts that were there before, and the versions of the new ones.
create function ledger_data.store_facts(
    r ledger_data.reading, p_audience_no bigint, p_claim_nos bigint[], p_seen_no bigint,
    out gone ledger_data.facts[], out versions ledger_data.projected_version[]
)
language plpgsql as $$
declare
    v_facts ledger_data.facts[];
begin
    with deleted as (
        delete from ledger_data.facts
        where tenant_id = r.tenant_id and audience_no = p_audience_no and fact_no = any(p_claim_nos)
        returning *
    )
    select array_agg(deleted::ledger_data.facts) into gone from deleted;

    with judged as materialized (
        select v.subject_id, v.predicate, v.fact_key, v.status, v.fact, v.age_days, v.claims, s.*,
            min(s.first_no) over fact as fact_no,
            max((v.fact).score) filter (where v.status = 'current') over fact as best_score,
            max(v.age_days) filter (where v.status = 'current') over fact as best_age_days,
            max(s.fading_support) filter (where v.status = 'current') over fact as best_fading_support,
            bool_or(s.is_rising) over fact as any_rising, bool_or(v.status = 'conflict') over fact as is_contested
        from ledger_data.judged_values(r, p_claim_nos) v,
            lateral (
                select min((c.known).claim_no) as first_no,
                    bool_or(c.status = 'live' and (c.known).start_at > r.valid_at) as is_rising,
                    case when cardinality((v.fact).claim_ids) = 1 and v.age_days > 0 then (v.fact).support end
                        as fading_support,
                    -- The next time at which any of the rules' comparisons with the clock turns.
                    min(least(
                        case when (c.known).start_at > r.valid_at then (c.known).start_at end,
                        case when c.ends_at > r.valid_at then c.ends_at end,
                        case when c.expires_at > r.valid_at then c.expires_at end,
                        case when (c.known).outdated_at > r.valid_at then (c.known).outdated_at end
                    )) as turns_at,
                    -- Age breaks ties between rivals, and starts to grow just after this.
                    min(greatest((c.known).start_at, (c.known).last_seen) + interval '1 microsecond')
                        filter (where greatest((c.known).start_at, (c.known).last_seen) >= r.valid_at) as ages_at
                from unnest(v.claims) c where (c.known).stands
            ) s
        where s.first_no is not null
        window fact as (partition by v.subject_id, v.predicate, v.fact_key)
    )
    select array(
        select (
            r.tenant_id, p_audience_no, fact_no, (fact).fact_id, subject_id, predicate, fact_key is null,
            case when status = 'current' then (fact).object_id end, case when status = 'current' then (fact).value end,
            case when status = 'current' then (fact).support end, case when status = 'current' then (fact).claim_ids end,
            case when status = 'current' and (fact).object_id is not null
                then coalesce((select label from ledger_data.predicate_rules(r, j.predicate)), 'RELATED') end,
            expire_at, r.valid_at + days_to_decay * interval '24 hours', p_seen_no
        )::ledger_data.facts
        from (
            select distinct on (fact_no) fact_no, subject_id, predicate, fact_key, status, fact,
                min(least(turns_at, case when is_contested then ages_at end)) over (partition by fact_no) as expire_at,
                min(least(
                    ledger_data.days_until_decay_matters(
                        status, (fact).score, best_score, (claims[1]).known.min_score, (claims[1]).known.half_life_days,
                        any_rising, fading_support + best_fading_support is not null,
                        fading_support = best_fading_support and age_days = best_age_days
                    ),
                    -- While one age falls and another grows, the gap between them closes by two days a day.
                    case when status = 'conflict' and (fact).score = best_score and any_rising
                        then greatest(abs(age_days - best_age_days) / 2, 1 / 24.0) end
                )) over (partition by fact_no) as days_to_decay
            from judged
            order by fact_no, status = 'current' desc
        ) j
    ), array(
        select (
            case when cardinality(v.claim_nos) = 1 then v.claim_nos[1] else (select min(n) from unnest(v.claim_nos) n) end,
            j.fact_no, v.confidence,
            row_number() over (partition by j.fact_no order by v.start_at desc, v.confidence desc, v.version_id) = 1,
            v.version_id, v.status, v.scopes, v.claim_nos, v.claim_ids, (j.fact).object_id, (j.fact).value, v.valid_from,
            v.valid_to, v.ttl_days
        )::ledger_data.projected_version
        from judged j, ledger_data.versions_of(j.claims, j.status) v
        where v.stands
    ) into v_facts, versions;
    insert into ledger_data.facts select * from unnest(v_facts);
end
$$;

-- Keeps an audience for all the tenant's scopes, for the first 16 sets in use, and for each declared set, with
-- a sound graph if AGE is there. Needs the `project` lock.
create function ledger_data.sync_audiences(p_tenant text, p_backfill boolean default true) returns void
language plpgsql as $$
declare
    v_all text[] := ledger_data.all_scopes(p_tenant);
    v_wanted text[] := array_remove(v_all::text || array(
        select scopes::text from ledger_data.scope_sets
        where tenant_id = p_tenant group by scopes order by min(entry_no), 1 limit 16
    ), '{}');
    -- Before the first audience nothing has been projected, so every claim still has its job to come.
    v_backfill boolean := p_backfill and exists (select from ledger_data.audiences where tenant_id = p_tenant);
    v_unwanted bigint[] := array(
        select audience_no from ledger_data.audiences
        where tenant_id = p_tenant and not is_declared and scopes::text <> all(v_wanted)
    );
    v_fresh bigint[];
    a ledger_data.audiences;
begin
    -- A new scope widens the audience of all scopes where it stands: what is in that scope has its jobs to come.
    update ledger_data.audiences set scopes = v_all
    where tenant_id = p_tenant and is_whole and audience_no = any(v_unwanted) and scopes <@ v_all
        and not exists (select from ledger_data.audiences where tenant_id = p_tenant and scopes = v_all);
    for a in
        delete from ledger_data.audiences
        where tenant_id = p_tenant and audience_no = any(v_unwanted) and scopes <> v_all returning *
    loop
        perform ledger_data.drop_audience_views(a);
    end loop;
    with added as (
        insert into ledger_data.audiences (tenant_id, scopes)
        select p_tenant, scopes::text[] from (
            select unnest(v_wanted) except select scopes::text from ledger_data.audiences where tenant_id = p_tenant
        ) missing (scopes)
        returning audience_no
    )
    select array(select audience_no from added) into v_fresh;
    update ledger_data.audiences set is_whole = not is_whole where tenant_id = p_tenant and is_whole <> (scopes = v_all);
    for a in select * from ledger_data.audiences where tenant_id = p_tenant loop
        continue when ledger_data.graph_state(a.graph_name) in ('ready', 'no AGE');
        perform ledger_data.drop_audience_views(a);
        a.graph_name := ledger_data.create_graph(a.audience_no);
        update ledger_data.audiences set graph_name = a.graph_name where tenant_id = p_tenant and audience_no = a.audience_no;
        v_fresh := v_fresh || a.audience_no;
    end loop;
    perform ledger_data.enqueue_projection(p_tenant, n) from (select distinct unnest(v_fresh)) f (n) where v_backfill;
end
$$;

-- Brings the tenant's graphs into line with its stored facts.
create function ledger_data.write_graphs() returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    a ledger_data.audiences;
    c ledger_data.graph_changes;
begin
    perform ledger_data.take_lock(v_tenant, 'graph');
    for c in delete from ledger_data.graph_changes where tenant_id = v_tenant returning * loop
        select * into a from ledger_data.audiences where tenant_id = v_tenant and audience_no = c.audience_no;
        perform ledger_data.project_graph(c.reading, a, c.claim_nos, c.record_nos, c.gone, c.versions)
        where ledger_data.graph_state(a.graph_name) = 'ready';
    end loop;
end
$$;

-- Writes an erasure's audit record, and then deletes the records that it names.
create function ledger_data.destroy(
    e ledger_data.entry, p_scopes text[], p_kind text, p_target text, p_reason text, p_record_nos bigint[],
    p_erased int8multirange
) returns void
language plpgsql as $$
declare
    v_table text;
begin
    insert into ledger_data.withdrawals
    values (e.*, p_scopes, default, default, 'erase', p_kind, p_target, p_reason, p_erased);
    -- In an order that the foreign keys allow.
    foreach v_table in array array[
        'transitions', 'decisions', 'reviews', 'support_checks', 'claims', 'events', 'entities', 'merges',
        'identities', 'extractions', 'extractors', 'publications', 'document_details', 'revisions', 'documents',
        'predicates', 'vocabularies', 'weights', 'withdrawals'
    ] loop
        execute format('delete from ledger_data.%I where tenant_id = $1 and record_no = any($2)', v_table)
        using e.tenant_id, p_record_nos;
    end loop;
end
$$;

-- Destroys a document and all that came from it. Returns the number of records destroyed.
create function ledger_data.erase_document(p_document_id text, p_reason text, p_actor text) returns integer
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_scopes text[];
    v_claim_nos bigint[];
    v_orphans text[];
    v_doomed bigint[];
    v_affected bigint[];
    v_edge record;
    a ledger_data.audiences;
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'graph', 'embed']) name;
    -- These row locks wait for writers that are citing the document, and hold off new ones.
    select scopes into v_scopes from ledger_data.documents
    where tenant_id = v_tenant and document_id = p_document_id and ledger_data.holds(scopes) for update;
    if not found then
        -- It may have been sent to a flow, and not be stored yet.
        if not exists (select from ledger_data.documents where tenant_id = v_tenant and document_id = p_document_id)
            and (select bool_and(ledger_data.holds(f.scopes))
                from ledger_data.messages m
                join ledger_data.jobs j using (tenant_id, queue, job_no) join ledger_data.flows f using (tenant_id, flow_id)
                where m.tenant_id = v_tenant and p_document_id = any(m.document_ids)) then
            perform ledger_data.forget_messages(v_tenant, p_document_id);
            -- If it was stored meanwhile, that is erased too.
            perform from ledger_data.documents where tenant_id = v_tenant and document_id = p_document_id;
            return case when found then ledger_data.erase_document(p_document_id, p_reason, p_actor) else 0 end;
        end if;
        raise sqlstate 'LG002' using message = format(
            'There is no document %s in tenant %s within your scopes.', quote_literal(p_document_id), v_tenant
        );
    end if;
    perform from ledger_data.revisions where tenant_id = v_tenant and document_id = p_document_id for update;
    v_claim_nos := ledger_data.targeted_claims(v_tenant, ledger_data.all_scopes(v_tenant), 'document', p_document_id);
    v_orphans := ledger_data.orphans_of(v_tenant, p_document_id);

    -- Unmerging and retracting first lets the usual path take it all out of the graphs.
    e := ledger_data.open_entry(v_tenant, p_actor);
    for v_edge in
        select id as entity_id, (select p.id from ledger_data.parent(v_tenant, id) p) as parent_id
        from unnest(ledger_data.same_entities(ledger_data.whole_reading(v_tenant), v_orphans)) members (id)
    loop
        if v_edge.parent_id is not null and array[v_edge.entity_id, v_edge.parent_id] && v_orphans then
            perform ledger_data.record_merge(e, 'unmerge', v_edge.entity_id, v_edge.parent_id, 'erased', 'erase');
        end if;
    end loop;
    perform ledger_data.record_withdrawal('retract', 'document', array[p_document_id], p_reason, p_actor);

    v_doomed := ledger_data.records_from(v_tenant, p_document_id, v_claim_nos, v_orphans);
    -- What other documents say, under a name or a merge that goes.
    v_affected := ledger_data.affected_by(v_tenant, v_doomed);
    perform ledger_data.forget_vectors(v_tenant, p_document_id, v_claim_nos || v_affected);
    -- All the subjects' claims go along, in case a stored fact still has the shape of an earlier vocabulary.
    v_affected := v_affected || array(
        select record_no from ledger_data.claims
        where tenant_id = v_tenant and subject_id = any(array(
            select subject_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_claim_nos)
        ))
    );
    v_affected := v_affected || ledger_data.fellow_claims(ledger_data.whole_reading(v_tenant), v_affected);
    begin
        perform ledger_data.write_graphs();
    exception when data_exception or integrity_constraint_violation or program_limit_exceeded or out_of_memory then
        -- A change that cannot be written must not stand in an erasure's way. Its graph is made again.
        for a in
            select * from ledger_data.audiences
            where tenant_id = v_tenant
                and audience_no = any(array(select audience_no from ledger_data.graph_changes where tenant_id = v_tenant))
        loop
            perform ledger_data.drop_audience_views(a);
        end loop;
    end;
    perform ledger_data.refresh(v_affected || v_doomed, null, null, 'erase');
    perform ledger_data.write_graphs();
    perform ledger_data.enqueue(v_tenant, 'validate', array(select distinct unnest(v_affected) order by 1));
    perform ledger_data.forget(v_tenant, p_document_id, v_orphans);

    v_doomed := ledger_data.records_from(v_tenant, p_document_id, v_claim_nos, v_orphans) || array(
        select record_no from ledger_data.withdrawals
        where tenant_id = v_tenant and kind = 'document' and target = p_document_id and entry_no > e.entry_no
    );
    perform ledger_data.destroy(
        ledger_data.open_entry(v_tenant, p_actor), v_scopes, 'document', p_document_id, p_reason, v_doomed,
        ledger_data.number_set(v_doomed)
    );
    return cardinality(v_doomed);
end
$$;

-- Destroys all of a tenant but its log, which holds only salted digests. Returns the number of records destroyed.
create function ledger_data.erase_tenant(p_reason text, p_actor text) returns integer
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_doomed bigint[];
    v_erased int8multirange;
    v_last_no bigint;
    v_had_flows boolean;
    v_kept bigint[];
begin
    if current_setting('ledger.scopes') <> '*' then
        raise insufficient_privilege using message = 'Erasing a tenant needs all its scopes.';
    end if;
    perform ledger_data.forget_messages(v_tenant, null);
    delete from ledger_data.flows where tenant_id = v_tenant;
    v_had_flows := found;
    -- Writes that are under way end first, and are erased too. Later ones wait, and are kept.
    perform from ledger_data.scope_sets where tenant_id = v_tenant for update;
    perform ledger_data.take_lock(v_tenant, name) from unnest(array['decide', 'project', 'graph', 'embed']) name;
    perform from ledger_data.documents where tenant_id = v_tenant for update;
    perform from ledger_data.revisions where tenant_id = v_tenant for update;
    v_last_no := nextval('ledger_data.numbers');
    v_doomed := array(select record_no from ledger_data.records(v_tenant));
    if v_doomed = '{}' and v_had_flows then
        return 0;
    elsif v_doomed = '{}' then
        raise sqlstate 'LG002' using message = format('Tenant %s holds nothing.', quote_literal(v_tenant));
    end if;
    -- Earlier audit records go too, so this one must answer for all that they did.
    select int8multirange(int8range(0, max(n) + 1)) into v_erased from unnest(v_doomed) n;

    update ledger_data.audiences set is_declared = false where tenant_id = v_tenant;
    perform ledger_data.drop_views(v_tenant);
    delete from ledger_data.id_salts where tenant_id = v_tenant;
    delete from ledger_data.templates where tenant_id = v_tenant;
    delete from ledger_data.model_calls where tenant_id = v_tenant;
    delete from ledger_data.merge_verdicts where tenant_id = v_tenant;
    delete from ledger_data.summary_choices where tenant_id = v_tenant;
    delete from ledger_data.jobs
    where tenant_id = v_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = v_tenant and (last_error is not null or job_no < v_last_no) for update skip locked
    );
    perform ledger_data.destroy(
        ledger_data.open_entry(v_tenant, p_actor), '{}', 'tenant', v_tenant, p_reason, v_doomed, v_erased
    );
    -- A write in a new set of scopes did not wait. If it committed meanwhile, it keeps its records, scopes and jobs.
    delete from ledger_data.scope_sets s
    where tenant_id = v_tenant and s.scopes not in (select scopes from ledger_data.records(v_tenant));
    v_kept := array(
        select record_no from ledger_data.claims where tenant_id = v_tenant
        union all
        select record_no from ledger_data.events where tenant_id = v_tenant
    );
    perform ledger_data.enqueue(v_tenant, 'validate', v_kept);
    return cardinality(v_doomed);
end
$$;

-- Clears what workers made from a document that is being erased, or about the entities that go with it.
create function ledger_data.forget(p_tenant text, p_document_id text, p_orphans text[]) returns void
language plpgsql as $$
begin
    perform ledger_data.forget_entities(p_tenant, p_document_id, p_orphans);
    -- All cached answers go, since any of them may use a name that the document gave.
    delete from ledger_data.model_calls
    where tenant_id = p_tenant and (p_document_id = any(document_ids) or entity_ids && p_orphans or slot is not null);
    perform ledger_data.forget_terms(p_tenant, p_document_id);
    perform ledger_data.forget_communities(p_tenant, p_document_id, p_orphans);
    -- An error message can quote what it failed on. A job that is locked is finishing or being released.
    update ledger_data.jobs set last_error = 'The error was removed by an erasure.'
    where tenant_id = p_tenant and (queue, job_no) in (
        select queue, job_no from ledger_data.jobs
        where tenant_id = p_tenant and last_error is not null for update skip locked
    );
    perform ledger_data.forget_messages(p_tenant, p_document_id);
end
$$;

-- The entities that only this document mentions. A name that cites no document goes with them, unless it was
-- written for other scopes.
create function ledger_data.orphans_of(p_tenant text, p_document_id text) returns text[]
language plpgsql stable as $$
declare
    v_scopes text[] := (select scopes from ledger_data.documents where tenant_id = p_tenant and document_id = p_document_id);
begin
    return array(
        select id from (
            select unnest(array[subject_id, object_id]) from ledger_data.claims
            where tenant_id = p_tenant and document_id = p_document_id
            union
            select unnest(participants) from ledger_data.events where tenant_id = p_tenant and document_id = p_document_id
            union
            select entity_id from ledger_data.entities where tenant_id = p_tenant and document_id = p_document_id
        ) mentioned (id)
        where id is not null and not exists (
            select from ledger_data.claims where tenant_id = p_tenant and subject_id = id and document_id <> p_document_id
        ) and not exists (
            select from ledger_data.claims where tenant_id = p_tenant and object_id = id and document_id <> p_document_id
        ) and not exists (
            select from ledger_data.entities
            where tenant_id = p_tenant and entity_id = id and coalesce(document_id <> p_document_id, scopes <> v_scopes)
        ) and not exists (
            select from ledger_data.events
            where tenant_id = p_tenant and participants @> array[id] and document_id <> p_document_id
        )
    );
end
$$;

-- Retracts or reinstates targets, and decides their claims at once, so that no read waits for a worker.
-- Returns how many of the caller's visible claims changed state.
create function ledger_data.record_withdrawal(
    p_action text, p_kind text, p_targets text[], p_reason text, p_actor text
) returns integer
language plpgsql as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_visible int8multirange;
    v_claim_nos bigint[];
    v_changed bigint[];
    v_withdrawal_nos bigint[];
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_visible := ledger_data.number_set(ledger_data.require_targets(v_tenant, p_kind, p_targets));
    e := ledger_data.open_entry(v_tenant, p_actor);

    with written as (
        insert into ledger_data.withdrawals
        with changed as materialized (
            select t.target,
                coalesce(
                    standing.scopes,
                    (select scopes from ledger_data.claims
                        where p_kind = 'claim' and tenant_id = v_tenant and claim_id = t.target),
                    (select scopes from ledger_data.documents
                        where p_kind = 'document' and tenant_id = v_tenant and document_id = t.target),
                    '{}'
                ) as scopes
            from (select distinct unnest(p_targets)) t (target)
            left join ledger_data.withdrawal(v_tenant, p_kind, t.target) standing on true
            where (standing.target is null) = (p_action = 'retract')
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), p_action, p_kind, target, p_reason from changed
        returning record_no
    )
    select array_agg(record_no) into v_withdrawal_nos from written;
    if v_withdrawal_nos is null and p_action = 'reinstate' then
        raise sqlstate 'LG001' using message = format(
            'The %s %s was not itself retracted or erased. See ledger.withdrawals for what was.',
            p_kind, quote_literal(p_targets[1])
        );
    end if;

    v_claim_nos := array(
        select unnest(ledger_data.targeted_claims(v_tenant, ledger_data.all_scopes(v_tenant), p_kind, target))
        from unnest(p_targets) target
    );
    v_changed := ledger_data.apply_rulings(e, p_action, v_claim_nos);
    perform ledger_data.enqueue(v_tenant, 'validate', v_withdrawal_nos || v_changed);
    if p_action = 'reinstate' then
        perform ledger_data.resume_extraction(v_tenant);
    else
        -- Such an answer would not be served again, since its evidence has changed. It is not kept either.
        update ledger_data.model_calls set reply = null
        where tenant_id = v_tenant and slot is not null and reply is not null and document_ids && array(
            select document_id from ledger_data.claims where tenant_id = v_tenant and record_no = any(v_changed)
            union
            select d.document_id from unnest(p_targets) target, ledger_data.targeted_documents(v_tenant, p_kind, target) d
        );
    end if;
    perform ledger_data.enqueue_names(v_tenant, v_withdrawal_nos) where p_kind <> 'claim';
    return (select count(*) from unnest(v_changed) n where v_visible @> n);
end
$$;

-- The records that go when a document is erased, with the entities that only it mentions.
create function ledger_data.records_from(p_tenant text, p_document_id text, p_claim_nos bigint[], p_orphans text[])
returns bigint[]
language plpgsql stable as $$
begin
    return p_claim_nos || array(
        select distinct record_no from (
            select tenant_id, record_no from ledger_data.documents where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.revisions where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.publications where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.document_details where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.extractions where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.events where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.entities where document_id = p_document_id
            union all select tenant_id, record_no from ledger_data.entities where entity_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.merges where entity_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.merges where other_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.identities where entity_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.identities where canonical_id = any(p_orphans)
            union all select tenant_id, record_no from ledger_data.decisions where claim_no = any(p_claim_nos)
            union all select tenant_id, record_no from ledger_data.reviews where claim_no = any(p_claim_nos)
            union all select tenant_id, record_no from ledger_data.support_checks where claim_no = any(p_claim_nos)
            union all
            select tenant_id, record_no from ledger_data.transitions
            where claim_no <@ (select ledger_data.number_set(p_claim_nos))
            union all
            select w.tenant_id, w.record_no
            from ledger_data.claims c
            join ledger_data.withdrawals w on w.tenant_id = c.tenant_id and w.kind = 'claim' and w.target = c.claim_id
            where c.record_no = any(p_claim_nos)
        ) derived
        where tenant_id = p_tenant
    );
end
$$;

create function ledger_data.reinstate(p_kind text, p_targets text[], p_reason text, p_actor text) returns integer
language plpgsql security definer as $$
begin
    return ledger_data.record_withdrawal('reinstate', p_kind, p_targets, p_reason, p_actor);
end
$$;

-- The caller's visible claims under these targets. A hidden target gets the same error as a missing one.
create function ledger_data.require_targets(p_tenant text, p_kind text, p_targets text[]) returns bigint[]
language plpgsql stable as $$
declare
    v_scopes text[] := ledger.scopes();
    v_all bigint[] := '{}';
    v_found bigint[];
    v_target text;
begin
    foreach v_target in array p_targets loop
        v_found := ledger_data.targeted_claims(p_tenant, v_scopes, p_kind, v_target);
        if v_found = '{}'
            and not exists (
                select from ledger_data.targeted_documents(p_tenant, p_kind, v_target) where scopes <@ v_scopes
            )
            and not exists (
                select from ledger_data.extractors where tenant_id = p_tenant and p_kind = 'extractor' and version = v_target
            )
            and not exists (select from ledger_data.withdrawal(p_tenant, p_kind, v_target) where scopes <@ v_scopes)
            and not exists (
                select from ledger_data.weights where tenant_id = p_tenant and p_kind = 'source' and source_id = v_target
            )
        then
            raise sqlstate 'LG002' using message = format(
                'There is no %s %s in tenant %s within your scopes.', p_kind, quote_literal(v_target), p_tenant
            );
        end if;
        v_all := v_all || v_found;
    end loop;
    return v_all;
end
$$;

create function ledger_data.retract(p_kind text, p_targets text[], p_reason text, p_actor text) returns integer
language plpgsql security definer as $$
begin
    return ledger_data.record_withdrawal('retract', p_kind, p_targets, p_reason, p_actor);
end
$$;

-- The numbers of the events and entity records that a withdrawal of the target covers.
create function ledger_data.targeted_by_products(p_tenant text, p_kind text, p_target text) returns bigint[]
language plpgsql stable as $$
declare
    v_documents text[] := array(select document_id from ledger_data.targeted_documents(p_tenant, p_kind, p_target));
begin
    return array(
        select record_no from (
            select tenant_id, record_no from ledger_data.events where document_id = any(v_documents)
            union all
            select tenant_id, record_no from ledger_data.entities where document_id = any(v_documents)
            union all
            select tenant_id, record_no from ledger_data.events where p_kind = 'extractor' and extractor_version = p_target
            union all
            select tenant_id, record_no from ledger_data.entities where p_kind = 'extractor' and extractor_version = p_target
        ) covered
        where tenant_id = p_tenant
    );
end
$$;

-- The numbers of the claims, within these scopes, that a withdrawal of the target covers.
create function ledger_data.targeted_claims(p_tenant text, p_scopes text[], p_kind text, p_target text)
returns bigint[]
language plpgsql stable as $$
begin
    if p_kind is null or p_kind not in ('claim', 'document', 'source', 'extractor') then
        raise sqlstate 'LG001' using message = 'The kind must be claim, document, source or extractor.';
    end if;
    return array(
        select record_no from (
            select tenant_id, record_no, scopes from ledger_data.claims where p_kind = 'claim' and claim_id = p_target
            union all
            select tenant_id, record_no, scopes from ledger_data.claims
            where p_kind = 'document' and document_id = p_target
            union all
            select tenant_id, record_no, scopes from ledger_data.claims
            where p_kind = 'extractor' and extractor_version = p_target
            union all
            select d.tenant_id, c.record_no, c.scopes
            from ledger_data.documents d
            join ledger_data.claims c on c.tenant_id = d.tenant_id and c.document_id = d.document_id
            where p_kind = 'source' and d.source_id = p_target
        ) c
        where tenant_id = p_tenant and scopes <@ p_scopes
    );
end
$$;

create function ledger_data.targeted_documents(p_tenant text, p_kind text, p_target text)
returns setof ledger_data.documents
language sql stable as $$
    select * from ledger_data.documents where tenant_id = p_tenant and p_kind = 'document' and document_id = p_target
    union all
    select * from ledger_data.documents where tenant_id = p_tenant and p_kind = 'source' and source_id = p_target
$$;

-- The claims, events and entity records whose treatment may change because of these other records.
create function ledger_data.affected_by(p_tenant text, p_record_nos bigint[]) returns bigint[]
language plpgsql stable as $$
declare
    r ledger_data.reading := ledger_data.reading_for(p_tenant, null);
    v_entity_ids text[];
    v_sources text[];
    v_merged_ids text[];
    v_spellings text[];
    v_all_change boolean;
    v_others bigint[];
begin
    -- A withdrawal decides its claims itself. It leaves the events and the names that came with them.
    v_others := array(
        select unnest(ledger_data.targeted_by_products(p_tenant, kind, target))
        from ledger_data.withdrawals where tenant_id = p_tenant and record_no = any(p_record_nos)
    );
    v_merged_ids := ledger_data.same_entities(r, array(
        select unnest(array[entity_id, other_id]) from ledger_data.merges
        where tenant_id = p_tenant and record_no = any(p_record_nos)
    ));
    v_entity_ids := v_merged_ids || ledger_data.same_entities(r, array(
        select entity_id from ledger_data.entities where tenant_id = p_tenant and record_no = any(p_record_nos || v_others)
    ));
    v_others := v_others || array(
        select record_no from ledger_data.events
        where tenant_id = p_tenant and v_merged_ids <> '{}' and participants && v_merged_ids
    );
    v_sources := array(
        select source_id from ledger_data.weights where tenant_id = p_tenant and record_no = any(p_record_nos)
    );

    -- Of a new vocabulary, only the spellings whose rules differ from the one before matter, unless it opens or closes.
    with changes as (
        select v.record_no, old.record_no as old_no, v.is_open <> coalesce(old.is_open, true) as flips
        from ledger_data.vocabularies v
        left join lateral (
            select * from ledger_data.vocabularies
            where tenant_id = p_tenant and record_no < v.record_no order by record_no desc limit 1
        ) old on true
        where v.tenant_id = p_tenant and v.record_no = any(p_record_nos)
    )
    select (select bool_or(flips) from changes), array(
        select p.spelling from changes c
        join ledger_data.predicates p on p.tenant_id = p_tenant and p.vocabulary_no in (c.record_no, c.old_no)
        group by c.record_no, p.spelling, p.predicate, p.is_single, p.ttl_days, p.half_life_days, p.min_score,
            p.accept_at, p.needs_review, p.subject_types, p.object_types, p.spellings, p.label
        having count(*) = 1
    ) into v_all_change, v_spellings;

    return v_others || array(
        select record_no from (
            select record_no, entry_no from ledger_data.claims where tenant_id = p_tenant and subject_id = any(v_entity_ids)
            union all
            select record_no, entry_no from ledger_data.claims where tenant_id = p_tenant and object_id = any(v_entity_ids)
            union all
            select c.record_no, c.entry_no
            from ledger_data.documents d
            join ledger_data.claims c on c.tenant_id = d.tenant_id and c.document_id = d.document_id
            where d.tenant_id = p_tenant and d.source_id = any(v_sources)
            union all
            select record_no, entry_no from ledger_data.claims
            where tenant_id = p_tenant and (v_all_change or v_spellings <> '{}')
                and (v_all_change or predicate in (select unnest(v_spellings)))
        ) c
        group by 1
        order by 1
    );
end
$$;

-- For each tenant, how long the facts that are most overdue have waited for the decay and expire workers.
create function ledger_data.overdue() returns table (tenant_id text, seconds float8)
language plpgsql stable security definer as $$
begin
    return query
    select * from (
        select t.tenant_id, date_part('epoch', statement_timestamp() - least(
            (select min(f.expire_at) from ledger_data.facts f where f.tenant_id = t.tenant_id),
            (select min(f.decay_at) from ledger_data.facts f where f.tenant_id = t.tenant_id)
        )) as seconds
        from (select distinct a.tenant_id from ledger_data.audiences a) t
    ) waited
    where waited.seconds > 0;
end
$$;

create function ledger_data.project(p_record_nos bigint[], p_audience_no bigint, p_now timestamptz, p_job_no bigint)
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_claim_nos bigint[];
begin
    perform ledger_data.refresh(p_record_nos, p_audience_no, p_now, 'project', p_job_no);
    if p_audience_no is null then
        v_claim_nos := array(
            select record_no from ledger_data.claims where tenant_id = v_tenant and record_no = any(p_record_nos) order by 1
        );
        perform ledger_data.enqueue(v_tenant, 'index', v_claim_nos, p_size => 2000);
        perform ledger_data.enqueue_embedding(v_tenant, model, v_claim_nos)
        from ledger_data.models(v_tenant) model;
    end if;
end
$$;

-- Accepts the claims whose FactVersion has enough support, and returns the others to candidate.
create function ledger_data.promote(p_record_nos bigint[]) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_fellows bigint[];
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.whole_reading(v_tenant);
    v_fellows := ledger_data.fellow_claims(r, p_record_nos, p_same_value => true);
    perform ledger_data.record_decisions(
        ledger_data.open_entry(v_tenant, 'promote'), r, 'promote',
        ledger_data.promotions(r, v_fellows, ledger_data.verdicts(r, v_fellows))
    );
    perform ledger_data.enqueue(v_tenant, 'project', array(select unnest(p_record_nos) order by 1));
end
$$;

-- Queues the facts that may have expired (p_queue is expire) or changed by decay (decay). The job takes the
-- due time's place, so a fact is queued once.
create function ledger_data.schedule_due(p_queue text, p_now timestamptz) returns void
language plpgsql security definer as $$
declare
    v_now timestamptz := coalesce(p_now, statement_timestamp());
    v_tenant text;
    v_fact_nos bigint[];
begin
    for v_tenant in
        select distinct tenant_id from ledger_data.audiences t
        where case p_queue
            when 'expire' then exists (select from ledger_data.facts where tenant_id = t.tenant_id and expire_at <= v_now)
            else exists (select from ledger_data.facts where tenant_id = t.tenant_id and decay_at <= v_now)
        end
    loop
        execute format($query$
            with due as (
                update ledger_data.facts set %1$I = null
                where tenant_id = $1 and (audience_no, fact_no) in (
                    select audience_no, fact_no from ledger_data.facts
                    where tenant_id = $1 and %1$I <= $2 limit 100000 for update skip locked
                )
                returning fact_no
            )
            select array_agg(distinct fact_no) from due
        $query$, p_queue || '_at') into v_fact_nos using v_tenant, v_now;
        perform ledger_data.enqueue(v_tenant, p_queue, v_fact_nos);
    end loop;
end
$$;

-- Rules on the claims among the records, and queues the claims that the other records affect.
create function ledger_data.validate(p_record_nos bigint[]) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_waiting int8multirange;
    v_others bigint[];
    v_affected bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    -- Claims that still wait for their first validation will see any change then. In a first load, that is all of them.
    select ledger_data.number_set(array_agg(entry_no) filter (where entry_no is not null)),
        array_agg(job_no) filter (where entry_no is null)
    into v_waiting, v_others
    from ledger_data.jobs where tenant_id = v_tenant and queue = 'validate';
    if exists (select from ledger_data.claims where tenant_id = v_tenant and not v_waiting @> entry_no)
        or exists (select from ledger_data.events where tenant_id = v_tenant)
        or exists (select from ledger_data.withdrawals where tenant_id = v_tenant) then
        v_affected := array(
            select n from (select unnest(ledger_data.affected_by(v_tenant, p_record_nos)) except select unnest(p_record_nos)) a (n)
            where v_waiting @> (select entry_no from ledger_data.claims where tenant_id = v_tenant and record_no = n) is not true
            order by 1
        );
        perform ledger_data.enqueue(v_tenant, 'validate', v_affected);
    elsif not isempty(v_waiting) or exists (
        select from ledger_data.audiences where tenant_id = v_tenant and scopes = ledger_data.all_scopes(v_tenant)
    ) then
        -- These records affect nothing yet, and are not needed to make the graph of a new scope. The same holds for
        -- the other jobs that are not of claims, each of which would look through all the claims again.
        delete from ledger_data.jobs
        where tenant_id = v_tenant and queue = 'validate' and job_no = any(array(
            select job_no from ledger_data.jobs
            where tenant_id = v_tenant and queue = 'validate' and job_no = any(v_others) and attempts = 0
            for update skip locked
        ));
        return;
    end if;
    perform ledger_data.apply_rulings(ledger_data.open_entry(v_tenant, 'validate'), 'validate', p_record_nos);
    perform ledger_data.enqueue_checks(v_tenant, p_record_nos);
    perform ledger_data.enqueue(v_tenant, 'promote', array(select unnest(p_record_nos) order by 1));
end
$$;

-- Each document id may stand only once in p_rows. With a p_route the revisions go on into a flow, even those that
-- were already stored.
create function ledger_data.add_documents(
    p_rows jsonb, p_actor text, p_recorded_at timestamptz, p_hold_reverts boolean default false,
    p_route jsonb default null
) returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_given ledger_data.incoming_document[] := array(
        select (
            line, document_id, source_id, coalesce(kind, 'document'), ledger_data.scope_set(policy_scope), text,
            'sha256:' || encode(sha256(convert_to(text, 'UTF8')), 'hex'), title, uri, metadata, published_at,
            page_starts
        )::ledger_data.incoming_document
        from jsonb_populate_recordset(null::ledger_data.incoming_document, p_rows)
    );
    v_outcomes ledger_data.outcome[] := array(
        select o::ledger_data.outcome from ledger_data.document_outcomes(e, v_given, p_hold_reverts) o
    );
    v_wanted integer := (select count(*) from unnest(v_outcomes) where status = 'created');
    v_new integer;
    v_published bigint[];
    v_route ledger_data.route := ledger_data.as_route(p_route);
    v_revision_nos bigint[];
    v_fresh_nos bigint[];
    v_created int8multirange;
begin
    -- Sorted, so that two writers of the same documents wait for each other instead of deadlocking.
    with written as (
        insert into ledger_data.documents
        select e.*, (g).policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), (g).document_id, (g).source_id,
            (g).kind
        from (select unnest(v_given) as g, unnest(v_outcomes) as o) paired
        where (o).status = 'created'
        order by (g).document_id
        on conflict (tenant_id, document_id) do nothing
        returning record_no
    )
    select count(*) into v_new from written;
    if v_new < v_wanted then
        -- A further publication changes the states of claims, and the document may have just come from another writer.
        perform ledger_data.take_lock(v_tenant, 'decide');
        select array_agg(o::ledger_data.outcome) into v_outcomes from ledger_data.document_outcomes(e, v_given, p_hold_reverts) o;
    end if;
    v_given := array(
        select g from (select unnest(v_given) as g, unnest(v_outcomes) as o) paired
        where (o).status in ('created', 'present')
    );
    v_created := ledger_data.number_set(array(select line from unnest(v_outcomes) where status = 'created'));
    perform ledger_data.note_scope_set(e, scopes) from (select distinct policy_scope from unnest(v_given)) s (scopes);

    with unstored as materialized (
        select g.*, convert_to(g.text, 'UTF8') as body from unnest(v_given) g
        where v_created @> g.line::bigint and not exists (
            select from ledger_data.revisions
            where tenant_id = v_tenant and document_id = g.document_id and revision = g.revision offset 0
        )
    )
    insert into ledger_data.revisions
    select e.*, policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), document_id, revision, length(text),
        ledger_data.marks(body), body, page_starts
    from unstored;

    with written as (
        insert into ledger_data.publications
        with shown as materialized (
            select g.policy_scope, g.document_id, g.published_at, v.record_no from unnest(v_given) g, lateral (
                select record_no from ledger_data.revisions
                where tenant_id = v_tenant and document_id = g.document_id and revision = g.revision offset 0
            ) v
            where v_created @> g.line::bigint
        )
        select e.*, policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), document_id, record_no,
            coalesce(published_at, e.recorded_at), published_at is not null
        from shown
        returning record_no
    )
    select array_agg(record_no) into v_published from written;

    with changed as materialized (
        select g.policy_scope, g.document_id, g.revision, new.*
        from unnest(v_given) g
        left join lateral (
            select * from ledger_data.document_details
            where tenant_id = v_tenant and document_id = g.document_id
            order by revision = g.revision desc, record_no desc limit 1
        ) old on true,
            lateral (
                select coalesce(g.title, old.title) as title, coalesce(g.uri, old.uri) as uri,
                    coalesce(g.metadata, old.metadata) as metadata
            ) new
        where (new.title, new.uri, new.metadata) is distinct from (old.title, old.uri, old.metadata)
    )
    insert into ledger_data.document_details
    select e.*, policy_scope, nextval('ledger_data.numbers'), gen_random_uuid(), document_id, revision, title, uri, metadata
    from changed;
    perform ledger_data.enqueue_titles(e, array(select document_id from unnest(v_given)));

    select array_agg(v.record_no), array_agg(v.record_no) filter (where v.entry_no = e.entry_no)
    into v_revision_nos, v_fresh_nos
    from unnest(v_given) g, lateral (
        select * from ledger_data.revisions
        where tenant_id = v_tenant and document_id = g.document_id and revision = g.revision offset 0
    ) v
    where g.kind = 'document';
    perform ledger_data.deliver(v_tenant, v_route, v_revision_nos);
    -- Search needs chunks, whether or not a flow does.
    perform ledger_data.enqueue(v_tenant, 'chunker', v_fresh_nos, p_size => 500)
    where 'chunker' = any(v_route.readers) is not true;
    if v_new < v_wanted then
        perform ledger_data.renew(v_tenant, p_actor, v_published);
    end if;
    return query select * from unnest(v_outcomes);
end
$$;

create function ledger_data.add_entities(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_numbers bigint[] := ledger_data.draw_numbers(jsonb_array_length(p_rows));
    v_outcomes ledger_data.outcome[];
    v_written bigint[];
    v_telling bigint[];
    v_scope_sets text[];
    v_rows ledger_data.entities[];
begin
    with checked as materialized (
        select g.*, s.scopes, refusal.*, cited.revision_no, coalesce((
            -- One more mention of a much-mentioned entity must not have all its claims revisited.
            select (name, type) is not distinct from (g.name, g.type) and scopes <@ s.scopes
                and not exists (select from ledger_data.origin_withdrawal(v_tenant, document_id, extractor_version))
            from ledger_data.entities where tenant_id = v_tenant and entity_id = g.entity_id
            order by entry_no desc, record_no desc limit 1
        ), false) as changes_nothing, case
            when refusal.reason is not null then 'refused'
            when g.extractor_version is null and (
                select (name, type, description, identifiers) is not distinct from
                    (g.name, g.type, g.description, g.identifiers)
                from ledger_data.entities
                where tenant_id = v_tenant and entity_id = g.entity_id and scopes = s.scopes
                    and document_id is not distinct from g.source_document_id and extractor_version is null
                order by entry_no desc, record_no desc limit 1
            ) then 'present'
            when g.extractor_version is not null and exists (
                select from ledger_data.entities
                where tenant_id = v_tenant and entity_id = g.entity_id and document_id = g.source_document_id
                    and (extractor_version, revision_no, span_start) = (g.extractor_version, cited.revision_no, g.span_start)
                offset 0
            ) then 'present'
            else 'created'
        end as status
        from jsonb_to_recordset(p_rows) g (
            line integer, entity_id text, name text, type text, description text, identifiers jsonb,
            policy_scope text[], source_document_id text, source_revision text, extractor_version text,
            span_start integer, span_end integer
        )
        left join lateral (
            select * from ledger_data.cited_revision(v_tenant, g.source_document_id, g.source_revision, true)
            where g.source_document_id is not null offset 0
        ) cited on true
        cross join lateral (select ledger_data.scope_set(g.policy_scope || cited.scopes) as scopes offset 0) s
        left join lateral (
            select cited.field, cited.reason where cited.reason is not null
            union all
            select 'policy_scope', 'you do not hold all these scopes' where not ledger_data.holds(s.scopes)
            limit 1
        ) refusal on true
    )
    select array_agg((line, entity_id, status, field, reason)::ledger_data.outcome),
        array_agg((
            e.*, scopes, record_no, gen_random_uuid(), entity_id, name, type, description, identifiers,
            source_document_id, extractor_version, case when span_start is not null then revision_no end, span_start,
            span_end
        )::ledger_data.entities) filter (where status = 'created'),
        array_agg(record_no) filter (where status = 'created'),
        array_agg(record_no) filter (where status = 'created' and not changes_nothing),
        array_agg(distinct scopes::text) filter (where status = 'created')
    into v_outcomes, v_rows, v_written, v_telling, v_scope_sets
    from (select *, v_numbers[row_number() over (order by line)] as record_no from checked) numbered;
    insert into ledger_data.entities select * from unnest(v_rows);

    perform ledger_data.note_scope_set(e, scopes::text[]) from unnest(v_scope_sets) scopes;
    perform ledger_data.enqueue(v_tenant, 'validate', v_telling);
    perform ledger_data.enqueue_names(v_tenant, v_written);
    return query select * from unnest(v_outcomes);
end
$$;

-- Each event's payload must already be stored as the document of the same id.
create function ledger_data.add_events(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_written bigint[];
begin
    with written as (
        insert into ledger_data.events
        with given as materialized (
            select g.*, v.scopes, v.document_id, v.record_no as revision_no
            from jsonb_to_recordset(p_rows) g (event_id text, type text, time timestamptz, participants text[]),
                lateral (
                    select * from ledger_data.revisions
                    where tenant_id = v_tenant and document_id = g.event_id and ledger_data.holds(scopes) limit 1
                ) v
        )
        select e.*, scopes, nextval('ledger_data.numbers'), gen_random_uuid(), event_id, document_id, revision_no, type,
            time, participants
        from given
        order by event_id
        on conflict (tenant_id, event_id) do nothing
        returning record_no
    )
    select array_agg(record_no) into v_written from written;
    perform ledger_data.enqueue(v_tenant, 'project', v_written);

    return query
    select g.line, g.event_id,
        case when not s.is_same then 'refused' when s.entry_no = e.entry_no then 'created' else 'present' end,
        case when not s.is_same then 'event_id' end,
        case when not s.is_same then 'this event is stored with another type or participants; give this one a new id' end
    from jsonb_to_recordset(p_rows) g (line integer, event_id text, type text, participants text[]),
        lateral (
            select entry_no, (type, participants) is not distinct from (g.type, g.participants) as is_same
            from ledger_data.events
            where tenant_id = v_tenant and event_id = g.event_id and ledger_data.holds(scopes) offset 0
        ) s;
end
$$;

create function ledger_data.append_claims(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_has_retractions boolean := exists (select from ledger_data.withdrawals where tenant_id = v_tenant and kind = 'claim');
    v_numbers bigint[] := ledger_data.draw_numbers(jsonb_array_length(p_rows));
    v_outcomes ledger_data.outcome[];
    v_contents uuid[];
    v_claim_nos bigint[];
    v_written bigint[];
    v_scope_sets text[];
    v_rows ledger_data.claims[];
begin
    with looked_up as (
        select v_numbers[row_number() over (order by g.line)] as claim_no, g.line, g.claim_id as given_id, g as given,
            batch.source_document_id as document_id,
            cited.revision_no, cited.revision, cited.length, cited.source_id, cited.kind, cited.published_at,
            cited.is_stated, cited.scopes, k.value_key,
            ledger_data.digest(
                g.subject_id, g.predicate, k.value_key::text, batch.source_document_id, cited.revision,
                g.span_start::text, g.span_end::text, g.extractor_version, ledger_data.instant_key(g.valid_from),
                g.valid_from_precision, ledger_data.instant_key(g.valid_to), g.valid_to_precision,
                g.confidence::text, ledger_data.instant_key(g.observed_at), g.ttl_days::text, g.description,
                g.qualifiers::text, cited.scopes::text, g.grounding
            ) as content,
            -- A row that cites by quote moves to each new revision. That must not bring a retracted claim back.
            case when v_has_retractions and g.claim_id is null then (
                select old.claim_id from ledger_data.claims old, ledger_data.withdrawal(v_tenant, 'claim', old.claim_id)
                where old.tenant_id = v_tenant and old.subject_id = g.subject_id and old.predicate = g.predicate
                    and old.value_key = k.value_key and old.revision <> cited.revision
                    and (old.document_id, old.scopes, old.extractor_version, old.valid_from, old.valid_to, old.qualifiers)
                        is not distinct from (batch.source_document_id, cited.scopes, g.extractor_version,
                            g.valid_from, g.valid_to, g.qualifiers)
                limit 1
            ) end as repeats,
            case when cited.reason is not null then cited.field when g.span_end > cited.length then 'source_span'
                else 'claim_id' end as field,
            case
                when cited.reason is not null then cited.reason
                when g.span_end > cited.length
                    then format('it ends at %s, but the text has only %s characters', g.span_end, cited.length)
                -- An export brings retractions without their claims. One must not reach a claim that may not see it.
                when v_has_retractions and exists (
                    select from ledger_data.withdrawal(v_tenant, 'claim', g.claim_id) w where not w.scopes <@ cited.scopes
                ) then 'this id is in use outside this claim''s scopes; choose another'
            end as reason
        from (
            -- What the claims of one document share is looked up once.
            select source_document_id, source_revision, policy_scope, extractor_version, array_agg(g) as claims
            from jsonb_populate_recordset(null::ledger_data.incoming_claim, p_rows) g
            group by 1, 2, 3, 4
        ) batch,
            lateral (
                select c.revision_no, c.revision, c.length, c.source_id, c.kind, c.published_at, c.is_stated,
                    ledger_data.scope_set(batch.policy_scope || c.scopes) as scopes,
                    case when c.reason is not null then c.field when w.reason is not null then 'extractor_version'
                        else 'policy_scope' end as field,
                    coalesce(c.reason, w.reason, case when not ledger_data.holds(coalesce(batch.policy_scope, '{}'))
                        then 'you do not hold all these scopes' end) as reason
                from ledger_data.cited_revision(v_tenant, batch.source_document_id, batch.source_revision, false) c
                left join ledger_data.withdrawal_refusal(v_tenant, 'extractor', batch.extractor_version) w on true
                offset 0
            ) cited,
            unnest(batch.claims) g,
            lateral (select ledger_data.value_key(g.object_id, g.value) as value_key offset 0) k
    )
    select array_agg(case when reason is null then (line, claim_id, 'created', null, null)::ledger_data.outcome
            else (line, given_id, 'refused', field, reason)::ledger_data.outcome end),
        array_agg(case when repeats is null then content::uuid end), array_agg(claim_no),
        array_agg(case when reason is null then (
            e.*, scopes, claim_no, gen_random_uuid(), claim_id, content::uuid, (given).subject_id,
            (given).predicate, (given).object_id, (given).value, value_key, source_id, document_id, revision,
            revision_no, length, (given).span_start, (given).span_end, (given).extractor_version,
            case when kind = 'event' then document_id else (given).event_id end, (given).valid_from,
            (given).valid_from_precision, (given).valid_to, (given).valid_to_precision, (given).confidence,
            coalesce((given).observed_at, published_at), (given).observed_at is not null or is_stated,
            (given).ttl_days, (given).description, (given).qualifiers, (given).grounding, (given).offered_quote,
            (given).flow_id, (given).flow_template, (given).flow_version
        )::ledger_data.claims end)
    into v_outcomes, v_contents, v_claim_nos, v_rows
    from (
        select * from (select *, coalesce(given_id, repeats, 'clm_' || content) as claim_id from looked_up) named
        -- Sorted, so that two writers of the same claims wait for each other instead of deadlocking. An id that is the
        -- claim's digest implies its document, and keeping a document's claims together makes each later step quicker.
        order by case when claim_id = 'clm_' || content then document_id end collate "C", claim_id collate "C", line
    ) sorted;

    with written as (
        insert into ledger_data.claims select * from unnest(v_rows) where record_no is not null
        on conflict (tenant_id, claim_id) do nothing
        returning record_no, scopes
    )
    select array_agg(record_no order by record_no), array_agg(distinct scopes::text) into v_written, v_scope_sets from written;

    perform ledger_data.note_scope_set(e, scopes::text[]) from unnest(v_scope_sets) scopes;
    perform ledger_data.enqueue(v_tenant, 'validate', v_written, p_entry_no => e.entry_no);
    if cardinality(v_written) = cardinality(v_outcomes) then
        return query select * from unnest(v_outcomes);
        return;
    end if;
    -- A statement of its own, which sees what a writer that we waited for has committed.
    return query
    select o.line, o.id,
        case when stored.record_no <> o.claim_no then case when stored.content <> o.content then 'refused'
            else 'present' end else o.status end,
        case when stored.content <> o.content then 'claim_id' else o.field end,
        case when stored.content <> o.content
            then 'this id is already used by a claim with other content; leave it out, or choose another'
            else o.reason end
    from unnest(v_outcomes, v_contents, v_claim_nos) o (line, id, status, field, reason, content, claim_no)
    left join lateral (
        select c.record_no, c.content from ledger_data.claims c
        where c.tenant_id = v_tenant and c.claim_id = o.id and o.status <> 'refused' offset 0
    ) stored on true;
end
$$;

-- The revision that a writer means by a document and a prefix of its name, or the reason why there is none.
-- With no prefix it is the only revision or, where p_take_current, the current one.
create function ledger_data.cited_revision(p_tenant text, p_document_id text, p_prefix text, p_take_current boolean)
returns table (
    revision_no bigint, revision text, length integer, source_id text, scopes text[], kind text,
    published_at timestamptz, is_stated boolean, field text, reason text
)
language sql stable as $$
    select v.record_no, v.revision, v.length, d.source_id, d.scopes, d.kind, first.published_at, first.is_stated,
        case when d.source_id is null or withdrawn.reason is not null then 'source_document_id'
            else 'source_revision' end,
        case
            when withdrawn.reason is not null then withdrawn.reason
            when d.source_id is null then format(
                'there is no document %s within your scopes; add it before its claims', quote_literal(p_document_id)
            )
            when v.record_no is null then format('the document has no revision that starts with %s', p_prefix)
            when v.matches > 1 and p_prefix is null
                then 'the document has several revisions; name one, or give a quote instead of a span'
            when v.matches > 1 then format('several revisions start with %s; give more of it', p_prefix)
        end
    from (select) one
    left join lateral (
        select * from ledger_data.documents
        where tenant_id = p_tenant and document_id = p_document_id and ledger_data.holds(scopes) offset 0
    ) d on true
    left join lateral (
        select w.reason from ledger_data.withdrawal_refusal(p_tenant, 'document', p_document_id) w
        where exists (select from ledger_data.withdrawal(p_tenant, 'document', p_document_id) where ledger_data.holds(scopes))
        union all
        select w.reason from ledger_data.withdrawal_refusal(p_tenant, 'source', d.source_id) w
        limit 1
    ) withdrawn on true
    left join lateral (
        select record_no, revision, length, count(*) over () as matches from ledger_data.revisions
        where tenant_id = p_tenant and document_id = d.document_id and case
            when p_prefix is not null then starts_with(revision, p_prefix)
            when p_take_current then record_no = (
                select revision_no from ledger_data.publications
                where tenant_id = p_tenant and document_id = d.document_id
                order by published_at desc, record_no desc limit 1
            )
            else true
        end
        limit 1
    ) v on true
    left join lateral (
        select published_at, is_stated from ledger_data.publications
        where tenant_id = p_tenant and revision_no = v.record_no order by published_at, record_no limit 1
    ) first on true
$$;

-- The texts in which a writer's quotes are to be found, one for each pair of document and prefix.
create function ledger_data.cited_texts(p_document_ids text[], p_prefixes text[])
returns table (document_id text, prefix text, revision text, text text, field text, reason text)
language plpgsql stable security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query
    select g.document_id, g.prefix, c.revision, (
        select convert_from(v.body, 'UTF8') from ledger_data.revisions v
        where v.tenant_id = v_tenant and v.record_no = c.revision_no and c.reason is null
    ), c.field, c.reason
    from unnest(p_document_ids, p_prefixes) g (document_id, prefix),
        ledger_data.cited_revision(v_tenant, g.document_id, g.prefix, true) c;
end
$$;

-- What adding each document would do now. `created` means a new publication. `held` is a return to an earlier text
-- with no new date, which a loader applies only if no later row of its file follows.
create function ledger_data.document_outcomes(
    e ledger_data.entry, p_documents ledger_data.incoming_document[], p_hold_reverts boolean
) returns setof ledger_data.outcome
language sql stable as $$
    select g.line, g.document_id,
        case
            when refusal.reason is not null then 'refused'
            when shown.is_present then 'present'
            when p_hold_reverts and v.record_no is not null and (g.published_at is null or exists (
                select from ledger_data.publications
                where tenant_id = e.tenant_id and revision_no = v.record_no and published_at = g.published_at
            )) then 'held'
            else 'created'
        end,
        refusal.field, refusal.reason
    from unnest(p_documents) g
    left join lateral (
        select * from ledger_data.documents where tenant_id = e.tenant_id and document_id = g.document_id offset 0
    ) d on true
    left join lateral (
        select record_no from ledger_data.revisions
        where tenant_id = e.tenant_id and document_id = g.document_id and revision = g.revision offset 0
    ) v on true
    cross join lateral (
        select v.record_no is not null and case
            when g.published_at is not null then v.record_no is not distinct from (
                select revision_no from ledger_data.publications
                where tenant_id = e.tenant_id and document_id = g.document_id and published_at = g.published_at
                order by record_no desc limit 1
            )
            -- The current text, or the one shown until a publication that is dated ahead.
            else v.record_no in (
                select p.revision_no from unnest(array['infinity', e.recorded_at]) until, lateral (
                    select revision_no from ledger_data.publications
                    where tenant_id = e.tenant_id and document_id = g.document_id and published_at <= until
                    order by published_at desc, record_no desc limit 1
                ) p
            )
        end as is_present
        offset 0
    ) shown
    left join lateral (
        select * from (values
            ('policy_scope', case when not ledger_data.holds(g.policy_scope) then 'you do not hold all these scopes' end),
            ('document_id', case when not ledger_data.holds(d.scopes)
                then 'this id is in use outside your scopes; choose another' end),
            ('document_id', (select reason from ledger_data.withdrawal_refusal(e.tenant_id, 'document', g.document_id))),
            ('source_id', (select reason from ledger_data.withdrawal_refusal(e.tenant_id, 'source', g.source_id))),
            (case when d.source_id <> g.source_id then 'source_id' else 'policy_scope' end,
                case when (d.source_id, d.scopes) <> (g.source_id, g.policy_scope) then format(
                    'the document was first written with source %s and scopes %s, which are fixed; to move it, '
                    'retract it and add it under a new id', quote_literal(d.source_id), d.scopes
                ) end),
            ('document_id', case when d.kind <> g.kind then format('this id already names a stored %s', d.kind) end),
            ('event_id', case when d.kind = 'event' and d.entry_no <> e.entry_no and not shown.is_present
                then 'this event is stored with another payload or time; give this one a new id' end)
        ) checks (field, reason)
        where reason is not null
        limit 1
    ) refusal on true
$$;

create function ledger_data.set_vocabulary(p_definition jsonb, p_actor text, p_recorded_at timestamptz)
returns ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_version text := p_definition ->> 'version';
    v_in_force text;
    v_stored jsonb;
    v_no bigint;
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    v_in_force := (ledger_data.whole_reading(v_tenant)).vocabulary_version;
    select definition into v_stored from ledger_data.vocabularies where tenant_id = v_tenant and version = v_version;
    if v_stored = p_definition then
        -- Loading an old folder again must not roll the rules back.
        return (0, v_version, 'present'::text, null::text, case when v_in_force <> v_version
            then format('version %s stays in force; to go back, load these rules as a new version', v_in_force) end);
    elsif found then
        return (0, v_version, 'refused'::text, 'version'::text,
            format('version %s is stored with other rules; give these a new version', quote_literal(v_version)));
    end if;

    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    insert into ledger_data.vocabularies
    values (e.*, '{}', default, default, v_version, (p_definition -> 'open')::boolean, p_definition)
    returning record_no into v_no;
    insert into ledger_data.predicates
    select e.*, '{}', nextval('ledger_data.numbers'), gen_random_uuid(), v_no, spelling, name, p.cardinality = 'one',
        p.ttl_days, p.half_life_days, p.min_score, p.accept_at, p.review, nullif(p.subject_types, '{}'),
        nullif(p.object_types, '{}'), name || p.aliases,
        -- Each label is a table, so their number is bounded; and it must be a name that AGE does not use already.
        case when n <= 1000 and name ~ '^[A-Za-z][A-Za-z0-9_]{0,62}$' and name !~ '_id_seq$'
            and name <> all(ledger_data.vertex_labels()) then name end
    from jsonb_each(p_definition -> 'predicates') with ordinality declared (name, rules, n),
        jsonb_to_record(rules) p (
            cardinality text, ttl_days float8, half_life_days float8, min_score float8, accept_at float8,
            review boolean, subject_types text[], object_types text[], aliases text[]
        ),
        unnest(name || p.aliases) spelling;
    perform ledger_data.enqueue(v_tenant, 'validate', array[v_no]);
    perform ledger_data.enqueue_names(v_tenant, array[v_no]);
    return (0, v_version, 'created'::text, null::text, case when v_in_force is not null
        then format('it replaces version %s, and the workers will hold the stored claims to it', v_in_force) end);
end
$$;

create function ledger_data.set_weights(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    e ledger_data.entry;
    v_numbers bigint[];
    v_outcomes ledger_data.outcome[];
    v_rows ledger_data.weights[];
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    v_numbers := ledger_data.draw_numbers(jsonb_array_length(p_rows));
    with given as materialized (
        select *, not is_known or weight <> in_force and not is_repeat as is_new, not is_loaded and not is_known
            and not exists (select from ledger_data.targeted_documents(v_tenant, 'source', source_id) where ledger_data.holds(scopes))
            as is_unused
        from (
            -- A source given with no weight keeps the one that it has.
            select g.line, g.source_id, coalesce(g.weight, w.weight) as weight, w.weight as in_force, g.is_loaded,
                exists (select from ledger_data.weights where tenant_id = v_tenant and source_id = g.source_id) as is_known,
                -- Loading an unchanged folder again must not undo a weight that was set since.
                g.is_loaded and coalesce(g.weight = (
                    select weight from ledger_data.weights where tenant_id = v_tenant and source_id = g.source_id and is_loaded
                    order by entry_no desc, record_no desc limit 1
                ), false) as is_repeat
            from jsonb_to_recordset(p_rows) g (line integer, source_id text, weight float8, is_loaded boolean),
                ledger_data.source_weight(v_tenant, g.source_id, null) w
        ) compared
    )
    select array_agg((line, source_id, case when is_new then 'created' else 'present' end, null, case
            when not is_new and weight <> in_force then format('%s keeps the weight %s, which was set later', source_id, in_force)
            when is_unused then format('%s is a new source, with no documents yet', source_id)
        end)::ledger_data.outcome),
        array_agg((e.*, '{}', record_no, gen_random_uuid(), source_id, weight, is_loaded)::ledger_data.weights) filter (where is_new)
    into v_outcomes, v_rows
    from (select *, v_numbers[row_number() over (order by line)] as record_no from given) numbered;
    insert into ledger_data.weights select * from unnest(v_rows);
    perform ledger_data.enqueue(v_tenant, 'validate', array(select record_no from unnest(v_rows)));
    return query select * from unnest(v_outcomes);
end
$$;

-- Why a withdrawn target takes no writes. A writer who may not see it learns only that the id is not free.
create function ledger_data.withdrawal_refusal(p_tenant text, p_kind text, p_target text) returns table (reason text)
language sql stable as $$
    select case when ledger_data.holds(scopes)
        then format(
            '%s %s is %s, and takes no new writes until a reviewer reinstates it',
            kind, quote_literal(target), case action when 'erase' then 'erased' else 'retracted' end
        )
        else 'this id is in use outside your scopes; choose another'
    end
    from ledger_data.withdrawal(p_tenant, p_kind, p_target)
$$;

create view ledger.chunks with (security_invoker) as
select c.tenant_id, c.document_id, v.revision, c.span_start, c.span_end,
    width_bucket(c.span_start, v.page_starts) as page,
    ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end) as text
from ledger_data.chunks c
join ledger_data.revisions v on v.tenant_id = c.tenant_id and v.record_no = c.revision_no
where c.tenant_id = (select ledger.tenant()) and c.scopes <@ (select ledger.scopes());

comment on view ledger.chunks is 'The pieces in which each revision is extracted and searched.';

create view ledger.claims with (security_invoker) as
select c.tenant_id, c.claim_id, c.scopes as policy_scope, coalesce(d.state, 'candidate') as state, d.reason,
    c.subject_id, c.predicate, c.object_id, c.value, c.source_id, c.document_id as source_document_id,
    c.revision as source_revision, c.span_start, c.span_end,
    (select width_bucket(c.span_start, v.page_starts) from ledger_data.revisions v
        where v.tenant_id = c.tenant_id and v.record_no = c.revision_no) as page,
    (select ledger_data.excerpt(v.body, v.marks, c.span_start, c.span_end) from ledger_data.revisions v
        where v.tenant_id = c.tenant_id and v.record_no = c.revision_no) as quote,
    c.extractor_version, c.event_id, c.valid_from, c.valid_from_precision, c.valid_to, c.valid_to_precision,
    c.confidence, c.observed_at, greatest(c.observed_at, d.renewed_at) as last_seen, d.outdated_at, c.ttl_days,
    c.description, c.qualifiers, c.recorded_at,
    (select known_at from ledger_data.seals s where s.tenant_id = c.tenant_id and s.entry_no = c.entry_no) as known_at,
    c.role, c.actor, c.flow_id, c.flow_template, c.flow_version
from ledger_data.claims c
left join ledger_data.latest_decision(c.tenant_id, c.record_no, null) d on true
where c.tenant_id = (select ledger.tenant()) and c.scopes <@ (select ledger.scopes());

comment on view ledger.claims is 'Every assertion, with its evidence and its current state. One row for each claim.';
comment on column ledger.claims.policy_scope is 'Its own scopes and its document''s. A reader must hold all of them.';
comment on column ledger.claims.state is 'candidate, accepted, rejected, retracted or outdated.';
comment on column ledger.claims.reason is 'The reason for its latest decision.';
comment on column ledger.claims.predicate is 'As written, like the ids. Facts resolve aliases and merges.';
comment on column ledger.claims.value is 'Text, a number or a boolean, as JSON. value #>> ''{}'' gives plain text.';
comment on column ledger.claims.span_start is 'In Unicode code points from 0.';
comment on column ledger.claims.span_end is 'Excluded.';
comment on column ledger.claims.page is 'Where the span starts, from 1, if the document has pages.';
comment on column ledger.claims.valid_to is 'Excluded. A claim valid to "2024" has 2025-01-01 and precision year.';
comment on column ledger.claims.last_seen is 'observed_at, or the latest later publication that holds the quote.';
comment on column ledger.claims.known_at is 'Ledger time: given after commit, and null until then.';
comment on column ledger.claims.flow_id is 'The instance that made it: default for ingest, and null for a plain append.';
comment on column ledger.claims.flow_version is 'The version of flow_template that the instance was running.';

create view ledger.communities with (security_invoker) as
select tenant_id, community_id, level, parent_id, size, rank from ledger_data.live_communities();

comment on view ledger.communities is 'The groups of closely related entities in your audience''s graph, at every level.';
comment on column ledger.communities.level is '0 is the coarsest.';
comment on column ledger.communities.size is 'The members that a current fact joins to another member.';
comment on column ledger.communities.rank is 'The distinct documents behind the current facts between its members.';

create view ledger.community_members with (security_invoker) as
select tenant_id, community_id, level, unnest(entity_ids) as entity_id from ledger_data.live_communities();

comment on view ledger.community_members is 'One row for each entity in each community, so one for each level of its branch.';

create view ledger.conflicts with (security_invoker) as
select tenant_id, (rival).fact_id, subject_id, predicate, (winner).object_id, (winner).value, (winner).score,
    (winner).claim_ids, (rival).object_id as rival_object_id, (rival).value as rival_value,
    (rival).score as rival_score, (rival).claim_ids as rival_claim_ids,
    ledger_data.live_sources(winners_claims) as source_ids, ledger_data.live_sources(claims) as rival_source_ids
from ledger_data.present() r,
    lateral (
        select v.subject_id, v.predicate, v.status, v.fact as rival, v.claims,
            first_value(v.fact) over fact as winner, first_value(v.claims) over fact as winners_claims
        from ledger_data.judged_values(r, null, p_all => true) v
        window fact as (partition by v.subject_id, v.predicate, v.fact_key order by v.status <> 'current')
    ) ranked
where status = 'conflict';

comment on view ledger.conflicts is
    'Values that hold now but lose to another, where a predicate has one value at a time. One row for each loser.';
comment on column ledger.conflicts.object_id is 'With value, score and claim_ids: the winner, as in ledger.facts.';
comment on column ledger.conflicts.source_ids is 'The sources of the winner''s live claims, each once.';

create view ledger.decisions with (security_invoker) as
select d.tenant_id, d.record_no as decision_no, d.claim_id,
    coalesce((
        select p.state from ledger_data.decisions p
        where p.tenant_id = d.tenant_id and p.claim_no = d.claim_no
            and (p.entry_no, p.record_no) < (d.entry_no, d.record_no)
        order by p.entry_no desc, p.record_no desc limit 1
    ), 'candidate') as previous_state,
    d.state, d.reason, d.decided_by, d.role, d.actor, d.vocabulary_version, d.recorded_at,
    (select known_at from ledger_data.seals s where s.tenant_id = d.tenant_id and s.entry_no = d.entry_no) as known_at
from ledger_data.decisions d
where d.tenant_id = (select ledger.tenant()) and d.scopes <@ (select ledger.scopes());

comment on view ledger.decisions is 'Each change of a claim''s state, and each renewal by a later publication.';
comment on column ledger.decisions.decision_no is 'Orders the decisions on one claim.';
comment on column ledger.decisions.decided_by is 'validate, promote, review, retract, reinstate or publication.';
comment on column ledger.decisions.role is 'The database role that wrote it, which the caller cannot choose.';
comment on column ledger.decisions.actor is 'Who the caller said was acting.';

create view ledger.documents with (security_invoker) as
select d.tenant_id, d.document_id, d.source_id, d.scopes as policy_scope, d.kind, t.title, t.uri, t.metadata,
    p.revision as current_revision, p.published_at,
    exists (select from ledger_data.origin_withdrawal(d.tenant_id, d.document_id)) as is_retracted, d.recorded_at
from ledger_data.documents d
left join lateral (
    select p.published_at, v.revision from ledger_data.publications p
    join ledger_data.revisions v on v.tenant_id = p.tenant_id and v.record_no = p.revision_no
    where p.tenant_id = d.tenant_id and p.document_id = d.document_id
    order by p.published_at desc, p.record_no desc limit 1
) p on true
left join lateral (
    select * from ledger_data.document_details t
    where t.tenant_id = d.tenant_id and t.document_id = d.document_id
    order by t.revision = p.revision desc, t.record_no desc limit 1
) t on true
where d.tenant_id = (select ledger.tenant()) and d.scopes <@ (select ledger.scopes());

comment on view ledger.documents is 'One row for each document, with its latest publication.';
comment on column ledger.documents.kind is 'document, or event for the payload of a program''s event.';
comment on column ledger.documents.is_retracted is 'It or its source is retracted.';

create view ledger.entities with (security_invoker) as
select r.tenant_id, known.entity_id, m.id as merged_into, coalesce(e.name, known.entity_id) as name, e.type,
    e.description, e.identifiers
from ledger_data.present() r
cross join lateral (
    select entity_id from ledger_data.entities n
    where tenant_id = r.tenant_id and scopes <@ r.scopes
        and not exists (select from ledger_data.origin_withdrawal(r.tenant_id, n.document_id, n.extractor_version))
    union
    select subject_id from ledger_data.claims where tenant_id = r.tenant_id and scopes <@ r.scopes
    union
    select object_id from ledger_data.claims where tenant_id = r.tenant_id and scopes <@ r.scopes and object_id is not null
    union
    select participant from ledger_data.events, unnest(participants) participant
    where tenant_id = r.tenant_id and scopes <@ r.scopes
) known
left join ledger_data.merged_into(r, known.entity_id) m on true
left join ledger_data.entity_record(r, r.scopes, known.entity_id) e on true;

comment on view ledger.entities is 'Every entity that was named, or that a claim or an event mentions.';
comment on column ledger.entities.merged_into is 'The id that facts use for it. Null unless it is merged.';
comment on column ledger.entities.name is 'The latest name that you may see, or else the id.';

create view ledger.episodes with (security_invoker) as
select v.tenant_id, ledger_data.episode_id(v.document_id, v.revision) as episode_id, d.kind, d.source_id,
    v.document_id, v.revision,
    (select min(published_at) from ledger_data.publications p
        where p.tenant_id = v.tenant_id and p.revision_no = v.record_no) as published_at,
    v.recorded_at
from ledger_data.revisions v
join ledger_data.documents d on d.tenant_id = v.tenant_id and d.document_id = v.document_id
where v.tenant_id = (select ledger.tenant()) and v.scopes <@ (select ledger.scopes());

comment on view ledger.episodes is 'Each thing that reached the system: a revision of a document, or an event''s payload.';

create view ledger.events with (security_invoker) as
select e.tenant_id, e.event_id, ledger_data.episode_id(v.document_id, v.revision) as episode_id, e.document_id, e.type,
    e.time, e.participants, e.description, e.span_start, e.span_end,
    ledger_data.excerpt(v.body, v.marks, e.span_start, e.span_end) as quote, e.extractor_version,
    exists (select from ledger_data.origin_withdrawal(e.tenant_id, e.document_id, e.extractor_version)) as is_retracted,
    e.recorded_at
from ledger_data.events e
join ledger_data.revisions v on v.tenant_id = e.tenant_id and v.record_no = e.revision_no
where e.tenant_id = (select ledger.tenant()) and e.scopes <@ (select ledger.scopes());

comment on view ledger.events is 'What happened, when and to whom. Its claims have its event_id.';

create view ledger.extractions with (security_invoker) as
select tenant_id, document_id, revision, span_start, span_end, extractor_version, claims, refusals, recorded_at
from ledger_data.extractions
where tenant_id = (select ledger.tenant()) and scopes <@ (select ledger.scopes());

comment on view ledger.extractions is 'Each chunk that an extractor version has read.';
comment on column ledger.extractions.refusals is 'What the model returned that could not be stored, each with its reason.';

create view ledger.extractors with (security_invoker) as
select tenant_id, version as extractor_version, definition ->> 'model' as model, definition, recorded_at
from ledger_data.extractors
where tenant_id = (select ledger.tenant());

comment on view ledger.extractors is 'The model, prompt and settings behind each version of our own extractor.';

create view ledger.fact_versions with (security_invoker) as
select v.* from ledger_data.present() r, ledger_data.versions(r, null, p_all => true) v;

comment on view ledger.fact_versions is 'One value of a fact over one stated window, for one set of scopes.';
comment on column ledger.fact_versions.valid_to is 'As stated by its claims.';
comment on column ledger.fact_versions.ended_at is 'valid_to, or when another claim ended it.';
comment on column ledger.fact_versions.status is
    'Now: current, conflict, faded, unsupported, future, ended, overtaken, expired, outdated, candidate, rejected or retracted.';
comment on column ledger.fact_versions.confidence is 'The support of claim_ids.';
comment on column ledger.fact_versions.start_at is 'valid_from, or else when it was observed.';
comment on column ledger.fact_versions.known_at is 'The ledger time of its first claim.';
comment on column ledger.fact_versions.claim_ids is 'Its accepted and outdated claims or, with none, the others.';

create view ledger.facts with (security_invoker) as
select f.* from ledger_data.present() r, ledger_data.current_facts(r, null, p_all => true) f;

comment on view ledger.facts is 'What is true now, worked out from the claims at each read. One row for each fact.';
comment on column ledger.facts.value is 'Null where the fact has an object_id. value #>> ''{}'' gives plain text.';
comment on column ledger.facts.valid_from is 'The earliest among its live claims; null for no lower bound.';
comment on column ledger.facts.valid_to is 'When its last live claim ends or is ended, excluded; null for no known end.';
comment on column ledger.facts.score is 'Support after decay.';
comment on column ledger.facts.support is '1 - the product over sources of (1 - best confidence x weight).';
comment on column ledger.facts.claim_ids is 'Its live claims, latest start first.';
comment on column ledger.facts.expires_at is 'When the TTL of its last live claim runs out.';

create view ledger.lineage with (security_invoker) as
select r.tenant_id, (v.fact).fact_id, v.subject_id, v.predicate, k.object_id, k.value, (v.fact).score,
    ledger_data.version_id(w.known) as version_id, k.claim_id, c.confidence, k.weight, k.strength, k.source_id,
    c.document_id as source_document_id, c.revision as source_revision, c.span_start, c.span_end,
    (select width_bucket(c.span_start, t.page_starts) from ledger_data.revisions t
        where t.tenant_id = r.tenant_id and t.record_no = c.revision_no) as page,
    (select ledger_data.excerpt(t.body, t.marks, c.span_start, c.span_end) from ledger_data.revisions t
        where t.tenant_id = r.tenant_id and t.record_no = c.revision_no) as quote,
    c.extractor_version, ledger_data.episode_id(c.document_id, c.revision) as episode_id, c.event_id,
    (select min(published_at) from ledger_data.publications p
        where p.tenant_id = r.tenant_id and p.revision_no = c.revision_no) as published_at,
    k.claim_id = (v.fact).claim_ids[1] as is_foremost
from ledger_data.present() r,
    ledger_data.judged_values(r, null, p_all => true) v,
    unnest(v.claims) w,
    lateral (select (w.known).*) k,
    lateral (select * from ledger_data.claims c where c.tenant_id = r.tenant_id and c.record_no = k.claim_no offset 0) c
where v.status = 'current' and w.status = 'live';

comment on view ledger.lineage is 'From each current fact to its evidence. Exactly one row for each live claim.';
comment on column ledger.lineage.score is 'The fact''s score, repeated on each of its rows.';
comment on column ledger.lineage.is_foremost is
    'True on exactly one row of each fact: its first claim_id. Filter on it to count or sum over facts.';
comment on column ledger.lineage.episode_id is 'The key to episodes and revisions. Two documents may share a source_revision.';
comment on column ledger.lineage.published_at is 'When the revision was first published.';
comment on column ledger.lineage.strength is 'This claim''s confidence x its source''s weight.';

create view ledger.merge_proposals with (security_invoker) as
select distinct on (least(a.id, b.id), greatest(a.id, b.id))
    r.tenant_id,
    case when is_turned then b.id else a.id end as entity_id,
    case when is_turned then y.name else x.name end as name,
    case when is_turned then a.id else b.id end as into_id,
    case when is_turned then x.name else y.name end as into_name,
    coalesce(x.type, y.type) as type, p.basis, p.score,
    case p.state when 'review' then 'review' else 'judge' end as waits_for
from ledger_data.present() r
join ledger_data.merge_proposals p on p.tenant_id = r.tenant_id and p.scopes <@ r.scopes
cross join ledger_data.canonical(r, p.entity_id) a
cross join ledger_data.canonical(r, p.other_id) b
cross join ledger_data.entity_record(r, r.scopes, a.id) x
cross join ledger_data.entity_record(r, r.scopes, b.id) y
-- The id to keep is the user's.
cross join lateral (select x.extractor_version is null or x.entity_id <> a.id and y.extractor_version is not null) t (is_turned)
where a.id <> b.id and not ledger_data.same_entities(r, array[b.id])
    && array(select * from ledger_data.kept_from(r.tenant_id, ledger_data.same_entities(r, array[a.id])))
order by least(a.id, b.id), greatest(a.id, b.id), p.score desc, p.proposal_no;

comment on view ledger.merge_proposals is 'Pairs of entities that may be one. Merge entity_id into into_id, or keep them apart.';
comment on column ledger.merge_proposals.basis is 'identifier, same name, spelling, words, initials or meaning.';
comment on column ledger.merge_proposals.waits_for is 'review: only a reviewer can decide. judge: a model will, if one is configured.';

create view ledger.merges with (security_invoker) as
select m.tenant_id, m.action, m.entity_id, m.other_id, m.reason, m.decided_by, m.role, m.actor,
    (select known_at from ledger_data.seals s where s.tenant_id = m.tenant_id and s.entry_no = m.entry_no) as known_at
from ledger_data.merges m
where m.tenant_id = (select ledger.tenant());

comment on view ledger.merges is 'Each decision on whether two ids are one entity. They hold for the whole tenant.';
comment on column ledger.merges.action is 'merge (entity_id into other_id), unmerge, or keep apart.';

create view ledger.publications with (security_invoker) as
select p.tenant_id, p.document_id, v.revision, p.published_at, p.is_stated,
    (select known_at from ledger_data.seals s where s.tenant_id = p.tenant_id and s.entry_no = p.entry_no) as known_at
from ledger_data.publications p
join ledger_data.revisions v on v.tenant_id = p.tenant_id and v.record_no = p.revision_no
where p.tenant_id = (select ledger.tenant()) and p.scopes <@ (select ledger.scopes());

comment on view ledger.publications is 'Each time that a document showed a revision.';
comment on column ledger.publications.is_stated is 'False where no date was given, and the time of recording stands in.';

create view ledger.review_queue with (security_invoker) as
select c.tenant_id, c.claim_id, c.subject_id, c.predicate, c.object_id, c.value, c.valid_from, c.valid_to,
    c.confidence, w.weight, c.source_id, c.source_document_id, c.quote, c.extractor_version, c.recorded_at,
    case
        when not s.is_supported then 'review'
        when t.grounding is not null and s.is_supported is null then 'check'
        when p.needs_review then 'review'
        else 'support'
    end as waits_for,
    c.reason
from ledger_data.present() r
cross join ledger.claims c
join ledger_data.claims t on t.tenant_id = c.tenant_id and t.claim_id = c.claim_id
left join ledger_data.support_checks s on s.tenant_id = t.tenant_id and s.claim_no = t.record_no
cross join ledger_data.source_weight(c.tenant_id, c.source_id, null) w
left join ledger_data.predicate_rules(r, c.predicate) p on true
where c.state = 'candidate';

comment on view ledger.review_queue is 'The candidates, which a reviewer can accept or reject.';
comment on column ledger.review_queue.waits_for is
    'review: only a reviewer can accept it. check: its quote is still to be checked. support: the workers will, once its FactVersion has enough.';

create view ledger.revisions with (security_invoker) as
select v.tenant_id, v.document_id, v.revision, convert_from(v.body, 'UTF8') collate "default" as text, v.length,
    (select min(published_at) from ledger_data.publications p
        where p.tenant_id = v.tenant_id and p.revision_no = v.record_no) as first_published_at,
    v.recorded_at, ledger_data.episode_id(v.document_id, v.revision) as episode_id
from ledger_data.revisions v
where v.tenant_id = (select ledger.tenant()) and v.scopes <@ (select ledger.scopes());

comment on view ledger.revisions is 'The immutable text of each version of a document.';
comment on column ledger.revisions.revision is 'sha256: and the digest of the text''s UTF-8 bytes. Unique within a document.';
comment on column ledger.revisions.episode_id is 'Names the document and the revision together, so it is unique.';
comment on column ledger.revisions.length is 'In Unicode code points.';

create view ledger.sources with (security_invoker) as
select s.tenant_id, s.source_id, w.weight,
    exists (select from ledger_data.withdrawal(s.tenant_id, 'source', s.source_id)) as is_retracted
from (
    select tenant_id, source_id from ledger_data.weights
    union
    select tenant_id, source_id from ledger_data.documents where scopes <@ (select ledger.scopes())
) s, ledger_data.source_weight(s.tenant_id, s.source_id, null) w
where s.tenant_id = (select ledger.tenant());

comment on view ledger.sources is 'Publishers and systems, with their weights now.';
comment on column ledger.sources.weight is 'From 0 to 1; 0.8 until it is set.';

create view ledger.summaries with (security_invoker) as
select * from ledger_data.live_summaries(null);

comment on view ledger.summaries is 'One row for each community: a model''s summary while its claims are live, or else an extract.';
comment on column ledger.summaries.is_leaf is 'It has no children, and so also stands for the deeper levels.';
comment on column ledger.summaries.findings is 'A list of objects, each with text and claim_ids.';
comment on column ledger.summaries.is_extract is 'No model wrote it: it lists the strongest facts, worked out at this read.';
comment on column ledger.summaries.position is 'The last position in the ledger when it was made.';

create view ledger.transitions with (security_invoker) as
select t.tenant_id, t.version_id, t.status, t.seen_at, t.scopes as audience, t.actor as seen_by,
    (select known_at from ledger_data.seals s where s.tenant_id = t.tenant_id and s.entry_no = t.entry_no) as known_at
from ledger_data.transitions t
where t.tenant_id = (select ledger.tenant()) and t.scopes <@ (select ledger.scopes());

comment on view ledger.transitions is 'When the workers saw a FactVersion fade, be overtaken, expire or come back.';
comment on column ledger.transitions.seen_at is 'The worker''s clock. Reads change at the exact time, without waiting for this.';
comment on column ledger.transitions.audience is 'The scopes for which it held. Wider readers may see a rival win sooner.';

create view ledger.vocabularies with (security_invoker) as
select v.tenant_id, v.version, v.is_open, v.definition,
    v.record_no = max(v.record_no) over (partition by v.tenant_id) as is_in_force, v.role, v.actor,
    (select known_at from ledger_data.seals s where s.tenant_id = v.tenant_id and s.entry_no = v.entry_no) as known_at
from ledger_data.vocabularies v
where v.tenant_id = (select ledger.tenant());

comment on view ledger.vocabularies is 'Each version of the vocabulary. The latest is in force.';

create view ledger.weights with (security_invoker) as
select w.tenant_id, w.source_id, w.weight, w.role, w.actor,
    (select known_at from ledger_data.seals s where s.tenant_id = w.tenant_id and s.entry_no = w.entry_no) as known_at
from ledger_data.weights w
where w.tenant_id = (select ledger.tenant());

comment on view ledger.weights is 'Each weight that a source was given, and when.';

create view ledger.withdrawals with (security_invoker) as
select w.tenant_id, w.action, w.kind, w.target, w.reason, w.role, w.actor, w.recorded_at,
    (select known_at from ledger_data.seals s where s.tenant_id = w.tenant_id and s.entry_no = w.entry_no) as known_at
from ledger_data.withdrawals w
where w.tenant_id = (select ledger.tenant()) and w.scopes <@ (select ledger.scopes());

comment on view ledger.withdrawals is 'The audit trail of retractions, erasures and reinstatements.';
comment on column ledger.withdrawals.kind is 'What target names: claim, document, source, extractor or tenant.';

-- A ledger table is one with a salt. Its rows can only be erased; the log and the seals never change at all.
-- `enable always` keeps the guards on under session_replication_role = replica.
do $$
declare
    t record;
begin
    for t in
        select c.oid::regclass as name, c.relname not in ('log', 'seals') as is_erasable
        from pg_class c
        where c.relnamespace = 'ledger_data'::regnamespace and c.relkind = 'r'
            and (c.relname in ('log', 'seals') or exists (select from pg_attribute where attrelid = c.oid and attname = 'salt'))
    loop
        execute format(
            'create trigger append_only before update or truncate %s on %s execute function ledger_data.refuse_change()',
            case when not t.is_erasable then 'or delete' end, t.name
        );
        execute format('alter table %s enable always trigger append_only', t.name);
        if t.is_erasable then
            execute format(
                'create trigger only_erasure before delete on %s for each row '
                'execute function ledger_data.allow_only_erasure()', t.name
            );
            execute format('alter table %s enable always trigger only_erasure', t.name);
        end if;
    end loop;
end
$$;

-- Each way in from outside fixes its surroundings, and the functions that it calls inherit them.
do $$
declare
    f record;
begin
    for f in
        select p.oid::regprocedure as name, p.proname in ('tenant', 'scopes') as is_hot
        from pg_proc p
        where p.pronamespace in ('ledger'::regnamespace, 'ledger_data'::regnamespace)
            and (p.prosecdef or p.pronamespace = 'ledger'::regnamespace)
    loop
        execute format('alter function %s set search_path = pg_catalog, pg_temp', f.name);
        continue when f.is_hot;
        execute format(
            'alter function %s '
            -- Digests and JSON must not depend on the caller's session.
            'set timezone = ''UTC'' set extra_float_digits = 1 set bytea_output = hex '
            -- Every query here follows keys. Planned once and for no one tenant, it stays right as tables grow.
            'set plan_cache_mode = force_generic_plan set enable_seqscan = off set jit = off '
            'set max_parallel_workers_per_gather = 0',
            f.name
        );
    end loop;
end
$$;

grant usage on schema ledger, ledger_data to ledger_analyst, ledger_service, ledger_worker;
grant select on all tables in schema ledger to ledger_analyst, ledger_service, ledger_worker;

-- A function that runs with its caller's rights can do nothing that they could not. The others are granted one by one.
do $$
declare
    v_function regprocedure;
begin
    for v_function in
        select oid from pg_proc where pronamespace in ('ledger'::regnamespace, 'ledger_data'::regnamespace) and prosecdef
    loop
        execute format('revoke execute on function %s from public', v_function);
    end loop;
end
$$;

grant execute on function
    ledger.tenant, ledger.scopes, ledger.settled_at, ledger.feed, ledger_data.require_settled, ledger_data.search_facts
to ledger_analyst, ledger_service, ledger_worker;

grant execute on function
    ledger_data.embedding_models, ledger_data.search_passages, ledger_data.linked_passages, ledger_data.read_passages,
    ledger_data.search_names
to ledger_analyst, ledger_service, ledger_worker;

grant execute on function
    ledger_data.texts_to_index, ledger_data.store_terms, ledger_data.passages_to_embed, ledger_data.store_passage_vectors,
    ledger_data.tenants_backfilled, ledger_data.switch_embedder
to ledger_worker;

grant execute on function
    ledger_data.seal, ledger_data.refresh_statistics, ledger_data.leaves, ledger_data.logged_claim,
    ledger_data.check_log, ledger_data.check_unlogged, ledger_data.tenants, ledger_data.job_span
to ledger_service, ledger_worker;

grant execute on function
    ledger_data.set_weights, ledger_data.set_vocabulary, ledger_data.add_documents, ledger_data.add_entities,
    ledger_data.add_events, ledger_data.cited_texts, ledger_data.append_claims, ledger_data.retract,
    ledger_data.merge, ledger_data.unmerge, ledger_data.keep_apart, ledger_data.stored_observations
to ledger_service;

grant execute on function ledger_data.live_communities, ledger_data.live_summaries
to ledger_analyst, ledger_service, ledger_worker;

grant execute on function
    ledger_data.schedule_communities, ledger_data.stored_communities, ledger_data.store_communities,
    ledger_data.finish_communities, ledger_data.choose_summaries, ledger_data.summaries_due,
    ledger_data.summary_material, ledger_data.store_summary
to ledger_worker;

grant execute on function
    ledger_data.list_templates, ledger_data.run_template, ledger_data.caller_graph, ledger_data.cached_reply,
    ledger_data.record_model_call
to ledger_service, ledger_worker;

-- ledger_reviewer is a member of ledger_service.
grant execute on function
    ledger_data.review, ledger_data.reinstate, ledger_data.erase_document, ledger_data.erase_tenant,
    ledger_data.set_template
to ledger_reviewer;

grant execute on function
    ledger_data.take_jobs, ledger_data.finish_jobs, ledger_data.release_jobs, ledger_data.retry_jobs,
    ledger_data.queues, ledger_data.unsealed_tenants, ledger_data.validate, ledger_data.promote,
    ledger_data.project, ledger_data.refresh, ledger_data.schedule_due, ledger_data.schedule_graphs,
    ledger_data.overdue, ledger_data.rebuild, ledger_data.declare_audience, ledger_data.audience_graphs,
    ledger_data.tenants_without, ledger_data.add_embedder, ledger_data.vector_changes, ledger_data.store_vectors,
    ledger_data.ready_queues, ledger_data.renew_leases, ledger_data.await_writes, ledger_data.write_graphs,
    ledger_data.model_usage,
    ledger_data.lock_chunks, ledger_data.revisions_to_chunk, ledger_data.store_chunks,
    ledger_data.chunk_to_extract, ledger_data.store_extraction, ledger_data.claims_to_check, ledger_data.store_checks
to ledger_worker;

grant execute on function ledger_data.find_names, ledger_data.entity_details to ledger_service, ledger_worker;

grant execute on function
    ledger_data.names_to_index, ledger_data.store_names, ledger_data.names_to_embed, ledger_data.store_name_vectors,
    ledger_data.exact_matches, ledger_data.near_names, ledger_data.clusters, ledger_data.lock_merges,
    ledger_data.store_merges, ledger_data.store_proposals, ledger_data.tenants_with_model_work,
    ledger_data.schedule_judging, ledger_data.proposal_to_judge, ledger_data.entity_evidence, ledger_data.store_verdict,
    ledger_data.close_proposal, ledger_data.schedule_describing, ledger_data.entity_to_describe,
    ledger_data.store_description
to ledger_worker;

-- Flows.
grant execute on function
    ledger_data.list_flow_definitions, ledger_data.list_flows, ledger_data.send_messages, ledger_data.start_call,
    ledger_data.collect_call
to ledger_service, ledger_worker;

grant execute on function
    ledger_data.add_flow_definition, ledger_data.start_flow, ledger_data.stop_flow, ledger_data.discard_messages
to ledger_reviewer;

grant execute on function
    ledger_data.read_messages, ledger_data.pass_on, ledger_data.send_chunks, ledger_data.write_for_flow,
    ledger_data.cited_texts, ledger_data.read_call, ledger_data.answer_call, ledger_data.sweep_calls,
    ledger_data.first_unfinished, ledger_data.supersede_files, ledger_data.empty_message
to ledger_worker;

-- What an export carries besides its claims was decided elsewhere. Only a reviewer may take that over.
grant execute on function
    ledger_data.restore_checks, ledger_data.restore_events, ledger_data.restore_merges, ledger_data.restore_retractions,
    ledger_data.open_to_review
to ledger_reviewer;

-- Readers may select from the ledger tables, the seals, the chunks and the merge proposals, and from nothing else.
-- Tenant and scopes share one policy, since several would be ORed together. Nobody writes to a table directly.
do $$
declare
    t record;
begin
    for t in
        select c.oid::regclass as name, c.relname,
            exists (select from pg_attribute where attrelid = c.oid and attname = 'salt') as is_ledger
        from pg_class c
        where c.relnamespace = 'ledger_data'::regnamespace and c.relkind = 'r'
    loop
        execute format('alter table %s enable row level security', t.name);
        if t.is_ledger or t.relname in ('seals', 'chunks', 'merge_proposals') then
            execute format(
                'create policy visible on %s for select using (tenant_id = (select ledger.tenant()) %s)',
                t.name, case when t.relname <> 'seals' then 'and scopes <@ (select ledger.scopes())' end
            );
            execute format('grant select on %s to ledger_analyst, ledger_service, ledger_worker', t.name);
        end if;
    end loop;
end
$$;
