-- A weight counts for the whole tenant, so changing it takes the scopes of all the source's documents.
create or replace function ledger_data.set_weights(p_rows jsonb, p_actor text, p_recorded_at timestamptz)
returns setof ledger_data.outcome
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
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
        select *, is_change and not is_repeat and is_shared as is_refused,
            case when is_change and not is_repeat then not is_shared else not is_known or is_taken_over and not is_shared end
                as is_new,
            not is_loaded and not is_known
            and not exists (select from ledger_data.targeted_documents(v_tenant, 'source', source_id) where ledger_data.holds(scopes))
            as is_unused
        from (
            -- A source given with no weight, or no group, keeps the one that it has. Its own name is no group.
            select g.line, g.source_id, coalesce(g.weight, w.weight) as weight, w.weight as in_force, g.is_loaded,
                nullif(g.is_estimated, false) as is_estimated, n.source_group,
                coalesce(g.weight <> w.weight, false) or n.source_group is distinct from w.source_group as is_change,
                -- A person who confirms an estimate, or the default, makes it their own, and `weigh` then leaves it alone.
                not g.is_loaded and g.is_estimated is not true
                    and not (select is_weight_by_hand from ledger_data.set_by_hand(v_tenant, g.source_id)) as is_taken_over,
                exists (select from ledger_data.weights where tenant_id = v_tenant and source_id = g.source_id) as is_known,
                -- Loading an unchanged folder again must not undo a weight that was set since.
                g.is_loaded and coalesce((
                    select coalesce(g.weight = weight, true) and coalesce(g."group" = coalesce(source_group, source_id), g."group" is null)
                    from ledger_data.weights where tenant_id = v_tenant and source_id = g.source_id and is_loaded
                    order by entry_no desc, record_no desc limit 1
                ), false) as is_repeat
            from jsonb_to_recordset(p_rows)
                    g (line integer, source_id text, weight float8, "group" text, is_loaded boolean, is_estimated boolean),
                ledger_data.source_weight(v_tenant, g.source_id, null) w,
                lateral (select nullif(coalesce(g."group", w.source_group), g.source_id) as source_group) n
        ) compared, lateral (
            select (is_change and not is_repeat or is_taken_over) and exists (
                select from ledger_data.targeted_documents(v_tenant, 'source', compared.source_id) where not ledger_data.holds(scopes)
            ) as is_shared
        ) shared
    )
    select array_agg((line, source_id, case when is_refused then 'refused' when is_new then 'created' else 'present' end,
        case when is_refused then 'weight' end, case
            when is_refused then format(
                'source %L also has documents outside your scopes, whose facts would change; set its weight with all '
                'scopes, or give your documents a source of their own', source_id
            )
            when not is_new and weight <> in_force then format('%s keeps the weight %s, which was set later', source_id, in_force)
            when is_unused then format('%s is a new source, with no documents yet', source_id)
        end)::ledger_data.outcome),
        array_agg((
            e.*, '{}', record_no, gen_random_uuid(), source_id, weight, is_loaded, source_group, is_estimated
        )::ledger_data.weights) filter (where is_new)
    into v_outcomes, v_rows
    from (select *, v_numbers[row_number() over (order by line)] as record_no from given) numbered;
    insert into ledger_data.weights select * from unnest(v_rows);
    perform ledger_data.enqueue(v_tenant, 'validate', array(select record_no from unnest(v_rows)));
    return query select * from unnest(v_outcomes);
end
$$;
call ledger_data.expose('ledger_data.set_weights', '{ledger_service}');
