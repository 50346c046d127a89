-- Takes items out of the keyword index. Needs the `index` lock.
create function ledger_data.unindex(p_tenant text, p_item_nos bigint[]) returns void
language plpgsql as $$
begin
    if p_item_nos = '{}' then
        return;
    end if;
    with gone as (
        delete from ledger_data.search_items where tenant_id = p_tenant and item_no = any(p_item_nos) returning *
    ), postings as (
        delete from ledger_data.search_postings
        where ctid = any(array(
            select (
                select ctid from ledger_data.search_postings
                where tenant_id = p_tenant and kind = gone.kind and term = filed and item_no = gone.item_no
            )
            from gone, jsonb_object_keys(terms) filed
        ))
    )
    update ledger_data.search_totals t set items = t.items - less.items, length = t.length - less.length
    from (select kind, scopes, count(*) as items, sum(length) as length from gone group by 1, 2) less
    where t.tenant_id = p_tenant and t.kind = less.kind and t.scopes = less.scopes;
    delete from ledger_data.search_totals where tenant_id = p_tenant and items = 0;
end
$$;
