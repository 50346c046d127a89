-- Drops the vectors of claims that are being erased. Those of passages go with their chunks. Needs the `embed` lock.
create or replace function ledger_data.forget_vectors(p_tenant text, p_claim_nos bigint[]) returns void
language plpgsql as $$
declare
    v_model text;
begin
    for v_model in select model from ledger_data.embedders where tenant_id = p_tenant loop
        delete from ledger_data.event_vectors where tenant_id = p_tenant and model = v_model and claim_no = any(p_claim_nos);
    end loop;
end
$$;
