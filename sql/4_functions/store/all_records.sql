-- The records from which all that is stored can be made. A fact's claims are together, so that they share a job.
create or replace function ledger_data.all_records(p_tenant text) returns bigint[]
language plpgsql stable as $$
begin
    return array(select record_no from ledger_data.documents where tenant_id = p_tenant)
        || array(select record_no from ledger_data.entities where tenant_id = p_tenant)
        || array(select record_no from ledger_data.events where tenant_id = p_tenant)
        || array(select record_no from ledger_data.claims where tenant_id = p_tenant order by subject_id, predicate, value_key);
end
$$;
