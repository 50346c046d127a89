-- No row where the vocabulary does not declare the spelling.
create or replace function ledger_data.predicate_rules(r ledger_data.reading, p_spelling text)
returns table (
    predicate text, is_single boolean, ttl_days float8, half_life_days float8, min_score float8, accept_at float8,
    needs_review boolean, subject_types text[], object_types text[], spellings text[], label text, value_type text
)
language sql stable as $$
    select predicate, is_single, ttl_days, half_life_days, min_score, accept_at, needs_review, subject_types, object_types,
        spellings, label, value_type
    from ledger_data.predicates
    where tenant_id = r.tenant_id and vocabulary_no = r.vocabulary_no and spelling = p_spelling
    limit 1
$$;
