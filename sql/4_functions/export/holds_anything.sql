create or replace function ledger_data.holds_anything(r ledger_data.reading) returns table (holds_anything boolean)
language sql stable as $$
    select exists (select from ledger_data.documents where tenant_id = r.tenant_id and scopes <@ r.scopes)
        or exists (select from ledger_data.entities where tenant_id = r.tenant_id and scopes <@ r.scopes)
        or r.vocabulary_no is not null
        or exists (select from ledger_data.weights where tenant_id = r.tenant_id)
        or exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id and scopes <@ r.scopes)
$$;
