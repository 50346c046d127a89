-- Are a source's weight and group in force those that a person chose? A load that lists a source records the default
-- weight, which is no choice. Taking a source out of a group is one, and keeping its group while setting a weight is none.
create or replace function ledger_data.set_by_hand(p_tenant text, p_source_id text)
returns table (is_weight_by_hand boolean, is_group_by_hand boolean)
language sql stable as $$
    select coalesce(given.weight = w.weight and (given.weight <> unset.weight or not given.is_loaded), false),
        coalesce(regrouped.is_by_hand, false)
    from ledger_data.source_weight(p_tenant, p_source_id, null) w
    cross join ledger_data.source_weight(p_tenant, null, null) unset
    left join lateral (
        select h.weight, h.is_loaded from ledger_data.weights h
        where h.tenant_id = p_tenant and h.source_id = p_source_id and h.is_estimated is null
        order by h.entry_no desc, h.record_no desc
        limit 1
    ) given on true
    left join lateral (
        select h.is_estimated is null as is_by_hand from (
            select entry_no, record_no, is_estimated,
                source_group is distinct from lag(source_group) over (order by entry_no, record_no) as regroups
            from ledger_data.weights where tenant_id = p_tenant and source_id = p_source_id
        ) h
        where h.regroups
        order by h.entry_no desc, h.record_no desc
        limit 1
    ) regrouped on true
$$;
