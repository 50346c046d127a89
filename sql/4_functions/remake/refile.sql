-- Queues every item of the keyword or name index to be filed again where it stands. Searches go on meanwhile, and
-- no vector is touched.
create or replace function ledger_data.refile(p_part text, p_version integer) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_item_nos bigint[];
begin
    perform ledger_data.take_lock(v_tenant, case p_part when 'keywords' then 'index' else 'embed' end);
    update ledger_data.part_versions set version = p_version
    where tenant_id = v_tenant and part = p_part and version < p_version;
    if not found then
        return;
    elsif p_part = 'keywords' then
        v_item_nos := array(select item_no from ledger_data.search_items where tenant_id = v_tenant order by 1);
        perform ledger_data.enqueue(v_tenant, 'index', v_item_nos, p_size => 500, p_settings => '{"refile": true}');
    else
        v_item_nos := array(select name_no from ledger_data.entity_names where tenant_id = v_tenant order by 1);
        perform ledger_data.enqueue(v_tenant, 'names', v_item_nos, p_size => 2000, p_settings => '{"refile": true}');
    end if;
end
$$;
call ledger_data.expose('ledger_data.refile', '{ledger_worker}');
