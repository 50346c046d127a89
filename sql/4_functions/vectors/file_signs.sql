-- Brings these items' signs into line with their vectors, which may be gone. Needs the `embed` lock.
create or replace function ledger_data.file_signs(p_tenant text, p_model text, p_kind text, p_item_nos bigint[]) returns void
language plpgsql as $$
begin
    with blocks as (
        delete from ledger_data.vector_signs
        where tenant_id = p_tenant and model = p_model and kind = p_kind
            and block_no = any(array(select distinct ledger_data.block_of(n) from unnest(p_item_nos) n))
        returning scopes, item_nos, signs
    )
    insert into ledger_data.vector_signs
    select p_tenant, p_model, p_kind, ledger_data.block_of(item_no), ledger_data.digest(variadic scopes), count(*), scopes,
        array_agg(item_no), array_agg(signs)
    from (
        select * from (select unnest(item_nos) as item_no, scopes, unnest(signs) as signs from blocks) listed
        where item_no not in (select unnest(p_item_nos))
        union all
        select item_no, scopes, ledger_data.signs(embedding) from ledger_data.stored_vectors(p_tenant, p_model, p_kind)
        where item_no = any(p_item_nos)
    ) items
    group by 4, scopes;
end
$$;
