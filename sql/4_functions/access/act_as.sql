-- Sets the caller until the transaction ends, so that nothing is left on a pooled connection. It always returns true.
-- p_code is the schema that the caller was written for. Only the first release does not say.
create or replace function ledger_data.act_as(
    p_tenant text, p_scopes text, p_lock_timeout text, p_code text default '0001'
) returns boolean
language plpgsql as $$
declare
    v_tenant text;
    v_scopes text[];
    v_set text := set_config('ledger.tenant', p_tenant, true) || set_config('ledger.scopes', p_scopes, true)
        || set_config('timezone', 'UTC', true)
        -- With fewer digits, a score in a page's key would come back as another number.
        || set_config('extra_float_digits', '1', true)
        || set_config('lock_timeout', coalesce(p_lock_timeout, current_setting('lock_timeout')), true);
begin
    perform ledger_data.require_served(p_code);
    -- An analyst's login ignores the settings. Its answers must not pass for those of another tenant or audience.
    v_tenant := ledger.tenant();
    if v_tenant = p_tenant and p_scopes = '*' then
        return true;
    end if;
    v_scopes := ledger.scopes();
    if v_tenant = p_tenant and v_scopes @> nullif(p_scopes, '*')::text[] and v_scopes <@ nullif(p_scopes, '*')::text[] then
        return true;
    end if;
    raise insufficient_privilege using message = format(
        'Your database login is bound to %s.',
        coalesce('tenant ' || v_tenant || ' and the scopes ' || array_to_string(v_scopes, ', '), 'no tenant')
    );
end
$$;
