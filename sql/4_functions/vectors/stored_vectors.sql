-- `set_key` stands for the scopes in each table's index by set. That index is partial, so that only a query on `set_key`
-- can use it, and a lookup by number never takes it for the primary key.
create or replace function ledger_data.stored_vectors(p_tenant text, p_model text, p_kind text)
returns table (item_no bigint, scopes text[], set_key bigint, embedding halfvec)
language sql stable as $$
    select claim_no, scopes, hash_array_extended(scopes, 0), embedding from ledger_data.event_vectors
    where p_kind = 'claim' and tenant_id = p_tenant and model = p_model
    union all
    select chunk_no, scopes, hash_array_extended(scopes, 0), embedding from ledger_data.passage_vectors
    where p_kind = 'passage' and tenant_id = p_tenant and model = p_model
    union all
    select name_no, scopes, hash_array_extended(scopes, 0), embedding from ledger_data.name_vectors
    where p_kind = 'name' and tenant_id = p_tenant and model = p_model
$$;
