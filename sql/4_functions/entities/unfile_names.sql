-- Takes names out of name_keys. Call it while entity_names still says under which keys they are filed.
create or replace function ledger_data.unfile_names(p_tenant text, p_name_nos bigint[]) returns void
language plpgsql as $$
begin
    delete from ledger_data.name_keys
    where tenant_id = p_tenant and ctid = any(array(
        select (
            select ctid from ledger_data.name_keys
            where tenant_id = p_tenant and key = filed and set_key = hash_array_extended(n.scopes, 0) and name_no = n.name_no
        )
        from ledger_data.entity_names n, unnest(name_key || identifier_keys || loose_keys) filed
        where n.tenant_id = p_tenant and n.name_no = any(p_name_nos)
    ));
end
$$;
