-- As `fact_under_review`, for two entities.
create or replace function ledger_data.pair_under_review(p_entity_id text, p_other_id text)
returns table (seen text, actor text, action text, reason text, about text[], are_one boolean)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    v_tenant text := ledger_data.writing_tenant();
    v_ids text[] := array[p_entity_id, p_other_id];
    r ledger_data.reading;
begin
    perform ledger_data.take_lock(v_tenant, 'decide');
    r := ledger_data.present();
    perform ledger_data.require_entity(r, id) from unnest(v_ids) id;
    are_one := p_other_id = any(ledger_data.same_entities(r, array[p_entity_id]));
    v_ids := ledger_data.same_entities(r, v_ids);
    select case when m.decided_by in ('review', 'undo') then coalesce(m.actor, m.role) else 'the workers' end,
        case when m.decided_by = 'undo' then 'pair undone' else m.action end, m.reason,
        array[coalesce(a.name, m.entity_id), coalesce(b.name, m.other_id)]
    into actor, action, reason, about
    from (
        select * from (
            select * from ledger_data.merges where tenant_id = v_tenant and entity_id = any(v_ids) and scopes <@ r.scopes offset 0
        ) ours
        order by other_id = any(v_ids) desc, record_no desc
        limit 1
    ) m
    left join ledger_data.entity_record(r, r.scopes, m.entity_id) a on true
    left join ledger_data.entity_record(r, r.scopes, m.other_id) b on true;
    seen := ledger_data.pair_seen(r, p_entity_id, p_other_id);
    return next;
end
$$;
call ledger_data.expose('ledger_data.pair_under_review', '{ledger_service}');
