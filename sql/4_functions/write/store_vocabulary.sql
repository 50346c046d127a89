-- Returns the number of its record.
create or replace function ledger_data.store_vocabulary(e ledger_data.entry, p_definition jsonb, p_added jsonb) returns bigint
language plpgsql as $$
declare
    v_no bigint;
begin
    insert into ledger_data.vocabularies
    values (e.*, '{}', default, default, p_definition ->> 'version', (p_definition -> 'open')::boolean, p_definition, p_added)
    returning record_no into v_no;
    insert into ledger_data.predicates
    select e.*, '{}', nextval('ledger_data.numbers'), gen_random_uuid(), v_no, spelling, name, p.cardinality = 'one',
        p.ttl_days, p.half_life_days, p.min_score, p.accept_at, p.review, nullif(p.subject_types, '{}'),
        nullif(p.object_types, '{}'), name || p.aliases,
        -- Each label is a table, so their number is bounded; and it must be a name that AGE does not use already.
        case when n <= 1000 and name ~ '^[A-Za-z][A-Za-z0-9_]{0,62}$' and name !~ '_id_seq$'
            and name <> all(ledger_data.vertex_labels()) then name end,
        p.value_type
    from jsonb_each(p_definition -> 'predicates') with ordinality declared (name, rules, n),
        jsonb_to_record(rules) p (
            cardinality text, ttl_days float8, half_life_days float8, min_score float8, accept_at float8,
            review boolean, subject_types text[], object_types text[], aliases text[], value_type text
        ),
        unnest(name || p.aliases) spelling;
    return v_no;
end
$$;
