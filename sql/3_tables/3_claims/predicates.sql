-- A vocabulary's rules, once for each spelling: the predicate's own name and each alias.
create table if not exists ledger_data.predicates (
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
    value_type text,
    unique (tenant_id, vocabulary_no, spelling)
);
call ledger_data.guard_records('ledger_data.predicates');
