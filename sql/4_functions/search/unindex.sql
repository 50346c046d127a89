-- Takes items out of the keyword index. Needs the `index` lock.
create or replace function ledger_data.unindex(p_tenant text, p_item_nos bigint[]) returns void
language plpgsql as $$
declare
    v_lists ledger_data.search_postings[];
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
                select distinct kind, jsonb_object_keys(terms) as term, ledger_data.block_of(item_no) as block_no from gone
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
    select p_tenant, kind, term, block_no, scopes_key, count(*), max(frequency), min(length), scopes, array_agg(item_no),
        array_agg(frequency), array_agg(length), array_agg(document_no) filter (where kind = 'passage')
    from unnest(v_lists), unnest(item_nos, frequencies, lengths, document_nos) p (item_no, frequency, length, document_no)
    where item_no not in (select unnest(p_item_nos))
    group by kind, term, block_no, scopes_key, scopes;
    delete from ledger_data.search_totals where tenant_id = p_tenant and items = 0;
end
$$;
