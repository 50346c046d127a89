create or replace function ledger_data.enqueue_embedding(p_tenant text, p_model text, p_claim_nos bigint[]) returns void
language plpgsql as $$
begin
    perform ledger_data.enqueue(p_tenant, 'embed:' || p_model, p_claim_nos, p_size => 1000);
end
$$;
