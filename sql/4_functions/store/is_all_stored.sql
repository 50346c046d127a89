-- Are all the caller's stored rows right at this world time?
create or replace function ledger_data.is_all_stored(p_valid_at timestamptz, p_with_new boolean) returns boolean
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading;
begin
    r.tenant_id := ledger.tenant();
    if exists (select from ledger_data.marks_of(r.tenant_id, p_with_new))
        or exists (select from ledger_data.overdue_at(r.tenant_id, p_valid_at)) then
        return false;
    elsif not exists (select from ledger_data.unstored_views where tenant_id = r.tenant_id) or ledger_data.sees_everything() then
        return true;
    end if;
    r.scopes := ledger.scopes();
    return not exists (select from ledger_data.unstored_for(r));
end
$$;
call ledger_data.expose('ledger_data.is_all_stored', '{ledger_analyst, ledger_service, ledger_worker}');
