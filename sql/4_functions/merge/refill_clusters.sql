-- Fills cluster_members. A worker's merge with no scopes shows to the whole tenant, whatever its grounds were, so where
-- there are several sets of scopes it is made again within those of its grounds.
create or replace function ledger_data.refill_clusters(p_tenant text) returns void
language plpgsql as $$
declare
    v_ids text[];
    v_unscoped bigint[];
begin
    perform ledger_data.take_lock(p_tenant, 'decide');
    select array_agg(entity_id), array_agg(record_no) filter (where scopes = '{}' and decided_by <> 'review')
    into v_ids, v_unscoped from ledger_data.merges where tenant_id = p_tenant and action = 'merge';
    perform ledger_data.store_clusters(p_tenant, v_ids);
    if v_unscoped is not null and (select count(distinct scopes) > 1 from ledger_data.scope_sets where tenant_id = p_tenant) then
        perform ledger_data.reconsider_merges(
            ledger_data.open_entry(p_tenant, 'remake'), v_unscoped, 'it is decided again for each set of scopes'
        );
    end if;
end
$$;
