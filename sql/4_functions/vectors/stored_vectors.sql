create or replace function ledger_data.stored_vectors(p_tenant text, p_model text, p_kind text)
returns table (item_no bigint, scopes text[], embedding halfvec)
language sql stable as $$
    select claim_no, scopes, embedding from ledger_data.event_vectors
    where p_kind = 'claim' and tenant_id = p_tenant and model = p_model
    union all
    select chunk_no, scopes, embedding from ledger_data.passage_vectors
    where p_kind = 'passage' and tenant_id = p_tenant and model = p_model
$$;
