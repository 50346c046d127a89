-- No row where the vocabulary does not declare the spelling.
create function ledger_data.predicate_rules(r ledger_data.reading, p_spelling text)
returns setof ledger_data.predicates
language sql stable as $$
    select * from ledger_data.predicates
    where tenant_id = r.tenant_id and vocabulary_no = r.vocabulary_no and spelling = p_spelling
    limit 1
$$;
