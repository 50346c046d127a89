create or replace function ledger_data.set_vocabulary(p_definition jsonb, p_actor text, p_recorded_at timestamptz)
returns ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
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
call ledger_data.expose('ledger_data.set_vocabulary', '{ledger_service}');
