create or replace function ledger_data.store_views(p_tenant text, p_views ledger_data.planned_view[]) returns void
language plpgsql as $$
begin
    insert into ledger_data.wider_views
    select p_tenant, scopes, other, unnest(claim_nos), unnest(entity_ids) from unnest(p_views) where kind = 'wider';
    insert into ledger_data.unstored_views
    select p_tenant, scopes, other, unnest(claim_nos), unnest(entity_ids) from unnest(p_views) where kind = 'unstored';
end
$$;
