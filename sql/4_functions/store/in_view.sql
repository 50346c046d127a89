-- One row if a claim's row that was stored for p_scopes is the one for this reading. Join it to a table to filter that.
create or replace function ledger_data.in_view(r ledger_data.reading, p_claim_no bigint, p_scopes text[])
returns table (is_in_view boolean)
language sql stable as $$
    select true where p_scopes <@ r.scopes and (p_scopes = r.scopes or not exists (
        select from ledger_data.wider_views w
        where w.tenant_id = r.tenant_id and w.claim_no = p_claim_no and w.narrower = p_scopes and w.scopes <@ r.scopes
        offset 0
    ))
$$;
