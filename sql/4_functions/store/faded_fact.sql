-- `faded`, now, for a row that has a copy of its fact's fading claims or, with an empty list, too many to copy.
create or replace function ledger_data.faded_fact(
    p_fading ledger_data.fading_claim[], p_tenant text, p_scopes text[], p_fact_id text, p_belief boolean
) returns float8
language plpgsql stable cost 5 as $$
declare
    v_setting text;
    v_key text;
begin
    if cardinality(p_fading) > 0 then
        return ledger_data.faded(p_fading, statement_timestamp(), p_belief);
    end if;
    -- A fact's rows mostly come together. Without this note of the last answer, they would take their square to read.
    v_setting := case when p_belief then 'ledger.last_belief' else 'ledger.last_score' end;
    v_key := (p_tenant, p_scopes, p_fact_id, statement_timestamp(), pg_current_snapshot())::text;
    if starts_with(current_setting(v_setting, true), v_key) is not true then
        select fading into p_fading from ledger_data.stored_facts
        where tenant_id = p_tenant and fact_id = p_fact_id and scopes = p_scopes;
        perform set_config(v_setting, v_key || round(1e9 * ledger_data.faded(p_fading, statement_timestamp(), p_belief))::bigint, true);
    end if;
    return substr(current_setting(v_setting), length(v_key) + 1)::float8 / 1e9;
end
$$;
