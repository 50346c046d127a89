-- A row without a state withdraws its pair, from all who hold its scopes. The ids of a pair come in a fixed order.
create or replace function ledger_data.store_proposals(p_rows jsonb) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    p ledger_data.merge_proposals;
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    for p in select * from jsonb_populate_recordset(null::ledger_data.merge_proposals, p_rows) loop
        if p.state is null then
            delete from ledger_data.merge_proposals
            where tenant_id = v_tenant and entity_id = p.entity_id and other_id = p.other_id and scopes @> p.scopes;
        elsif ledger_data.is_on_record(v_tenant, p.entity_id) and ledger_data.is_on_record(v_tenant, p.other_id) then
            -- An identifier outweighs whatever likeness was found first.
            delete from ledger_data.merge_proposals
            where tenant_id = v_tenant and entity_id = p.entity_id and other_id = p.other_id and scopes = p.scopes
                and p.basis = 'identifier' and basis <> p.basis;
            continue when exists (
                select from ledger_data.merge_proposals
                where tenant_id = v_tenant and entity_id = p.entity_id and other_id = p.other_id and scopes <@ p.scopes
            );
            insert into ledger_data.merge_proposals (tenant_id, scopes, entity_id, other_id, basis, score, state)
            values (v_tenant, p.scopes, p.entity_id, p.other_id, p.basis, p.score, p.state);
        end if;
    end loop;
end
$$;
call ledger_data.expose('ledger_data.store_proposals', '{ledger_worker}');
