-- Replaces the levels that a model summarises for the caller's scopes. No levels drop the choice.
create or replace function ledger_data.choose_summaries(p_levels integer[]) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_is_all boolean := current_setting('ledger.scopes') = '*';
    v_scopes text[] := ledger_data.scope_set(ledger.scopes());
    v_change_no bigint := nextval('ledger_data.numbers');
begin
    perform ledger_data.take_lock(v_tenant, 'graph');
    -- Both ways of naming all scopes are one audience, and so one choice.
    delete from ledger_data.summary_choices
    where tenant_id = v_tenant and (scopes = v_scopes or scopes = '{}' and v_scopes = ledger_data.all_scopes(v_tenant));
    if p_levels <> '{}' then
        if not v_is_all then
            -- Declared, so that the choice outlasts what others add to the tenant.
            perform ledger_data.declare_audience();
        end if;
        insert into ledger_data.summary_choices values (v_tenant, case when v_is_all then '{}' else v_scopes end, p_levels);
    end if;
    update ledger_data.community_progress set change_no = v_change_no
    where tenant_id = v_tenant and audience_no in (
        select audience_no from ledger_data.audiences where tenant_id = v_tenant and scopes = v_scopes
    );
end
$$;
call ledger_data.expose('ledger_data.choose_summaries', '{ledger_worker}');
