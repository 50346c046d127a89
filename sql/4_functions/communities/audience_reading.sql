-- An audience's point of view. If the audience is gone, it sees nothing.
create or replace function ledger_data.audience_reading(p_audience_no bigint, p_now timestamptz) returns ledger_data.reading
language plpgsql stable as $$
declare
    v_tenant text := ledger.tenant();
begin
    return ledger_data.reading_for(
        v_tenant, (select scopes from ledger_data.audiences where tenant_id = v_tenant and audience_no = p_audience_no), p_now
    );
end
$$;
