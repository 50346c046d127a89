-- Are a source's weight and group in force those that a person chose? A load that lists a source records the default
-- weight, which is no choice. Taking a source out of a group is one.
create or replace function ledger_data.set_by_hand(p_tenant text, p_source_id text)
returns table (is_weight_by_hand boolean, is_group_by_hand boolean)
language sql stable as $$
    select coalesce(given.weight = w.weight and (given.weight <> 0.8 or not given.is_loaded), false),
        coalesce(given.is_about_group and given.source_group is not distinct from w.source_group, false)
    from ledger_data.source_weight(p_tenant, p_source_id, null) w
    left join lateral (
        select h.weight, h.is_loaded, h.source_group, h.is_about_group from (
            select entry_no, record_no, weight, is_loaded, is_estimated, source_group,
                bool_or(source_group is not null) over (order by entry_no, record_no) as is_about_group
            from ledger_data.weights where tenant_id = p_tenant and source_id = p_source_id
        ) h
        where h.is_estimated is null
        order by h.entry_no desc, h.record_no desc
        limit 1
    ) given on true
$$;
