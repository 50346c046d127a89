-- Changes whenever a job stores a model's fact vectors, and with each withdrawal. Null if the model is not in use.
create or replace function ledger_data.vectors_mark(p_tenant text, p_model text) returns text
language sql stable as $$
    select concat(change_no, ' ', (select max(record_no) from ledger_data.withdrawals where tenant_id = p_tenant))
    from ledger_data.embedders where tenant_id = p_tenant and model = p_model
$$;
