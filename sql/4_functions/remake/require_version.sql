-- Call it under the part's lock, before filing. What an older worker filed after a remaking would stay stale.
create or replace function ledger_data.require_version(p_tenant text, p_part text, p_version integer) returns void
language plpgsql as $$
declare
    v_version integer := (select version from ledger_data.part_versions where tenant_id = p_tenant and part = p_part);
begin
    if v_version is null then
        insert into ledger_data.part_versions values (p_tenant, p_part, p_version);
    elsif v_version > p_version then
        raise sqlstate 'LG006' using message = format(
            'a newer release has remade the index of %s. Upgrade claim-ledger on this worker.', p_part
        );
    end if;
end
$$;
