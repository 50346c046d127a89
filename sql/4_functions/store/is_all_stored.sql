-- Are all the caller's stored rows right at this world time? With p_in_one_view: and is nothing stored twice?
create or replace function ledger_data.is_all_stored(p_valid_at timestamptz, p_with_new boolean, p_in_one_view boolean default false)
returns boolean
language plpgsql stable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger.tenant();
    r ledger_data.reading;
begin
    if exists (
        select from ledger_data.backlog_of(v_tenant, p_valid_at, p_with_new)
        union all
        select from ledger_data.wider_views where p_in_one_view and tenant_id = v_tenant
    ) then
        return false;
    elsif not exists (select from ledger_data.unstored_views where tenant_id = v_tenant) then
        return true;
    elsif ledger_data.sees_everything() then
        return true;
    end if;
    r := ledger_data.present();
    return not exists (select from ledger_data.unstored_for(r));
end
$$;
call ledger_data.expose('ledger_data.is_all_stored', '{ledger_analyst, ledger_service, ledger_worker}');
