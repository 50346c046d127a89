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
    ), written as (
        insert into ledger_data.weights
        select e.*, '{}', nextval('ledger_data.numbers'), gen_random_uuid(), source_id, weight, is_loaded
        from given where is_new
    )
    select line, source_id, case when is_new then 'created' else 'present' end, null::text, case
        when not is_new and weight <> in_force then format('%s keeps the weight %s, which was set later', source_id, in_force)
        when is_unused then format('%s is a new source, with no documents yet', source_id)
    end
    from given;

    v_written := array(select record_no from ledger_data.weights where tenant_id = v_tenant and record_no > e.entry_no);
    perform ledger_data.enqueue(v_tenant, 'validate', v_written);
end
$$;
