create function ledger_data.set_weights(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_written bigint[];
    e ledger_data.entry;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    e := ledger_data.open_entry(v_tenant, p_actor, p_recorded_at);
    return query
    with given as materialized (
        -- A source given with no weight keeps the one that it has.
        select g.line, g.source_id, coalesce(g.weight, w.weight) as weight,
            coalesce(g.weight, w.weight) <> w.weight or not exists (
                select from ledger_data.weights where tenant_id = v_tenant and source_id = g.source_id
            ) as is_new
        from jsonb_to_recordset(p_rows) g (line integer, source_id text, weight float8),
            ledger_data.source_weight(v_tenant, g.source_id, null) w
    ), written as (
        insert into ledger_data.weights
        select e.*, '{}', nextval('ledger_data.numbers'), gen_random_uuid(), source_id, weight from given where is_new
    )
    select line, source_id, case when is_new then 'created' else 'present' end, null::text, null::text from given;

    v_written := array(select record_no from ledger_data.weights where tenant_id = v_tenant and record_no > e.entry_no);
    perform ledger_data.enqueue(v_tenant, 'validate', v_written);
end
$$;
