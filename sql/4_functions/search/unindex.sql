-- Takes items out of the keyword index. Needs the `index` lock.
create or replace function ledger_data.unindex(p_tenant text, p_item_nos bigint[]) returns void
language plpgsql as $$
declare
    v_lists ledger_data.search_postings[];
    v_gone bytea[] := array(select int8send(n) from unnest(p_item_nos) n);
begin
    if p_item_nos = '{}' then
        return;
    end if;
    with gone as (
        delete from ledger_data.search_items where tenant_id = p_tenant and item_no = any(p_item_nos) returning *
    ), lists as (
        delete from ledger_data.search_postings
        where tenant_id = p_tenant and ctid = any(array(
            select list.ctid
            from (
                select distinct kind, unnest(terms) as term, ledger_data.block_of(item_no) as block_no from gone
            ) filed, lateral (
                select ctid from ledger_data.search_postings
                where tenant_id = p_tenant and kind = filed.kind and term = filed.term and block_no = filed.block_no offset 0
            ) list
        ))
        returning *
    ), counted as (
        update ledger_data.search_totals t set items = t.items - less.items, length = t.length - less.length
        from (select kind, scopes, count(*) as items, sum(length) as length from gone group by 1, 2) less
        where t.tenant_id = p_tenant and t.kind = less.kind and t.scopes = less.scopes
    )
    select array_agg(lists::ledger_data.search_postings) into v_lists from lists;
    insert into ledger_data.search_postings
    select p_tenant, kind, term, block_no, scopes_key, scopes, string_agg(substring(whole from place for 16), '')
    from (select *, entries || '' as whole from unnest(v_lists) offset 0) lists,  -- fetched once, not for each entry
        generate_series(1, octet_length(whole), 16) place
    where substring(whole from place for 8) not in (select unnest(v_gone))
    group by kind, term, block_no, scopes_key, scopes;
    delete from ledger_data.search_totals where tenant_id = p_tenant and items = 0;
end
$$;
