-- The claims within a reading's scopes that are not withdrawn now, themselves or with their origin. Unlike
-- unwithdrawn_claims, it gives them as they were written, with no merge or alias resolved.
create or replace function ledger_data.standing_claims(r ledger_data.reading) returns setof ledger_data.claims
language sql stable as $$
    select c.* from ledger_data.claims c
    cross join ledger_data.origin_stands(r.tenant_id, c.document_id, c.extractor_version, null, c.scopes)
    where c.tenant_id = r.tenant_id and c.scopes <@ r.scopes and (
        not exists (select from ledger_data.withdrawals where tenant_id = r.tenant_id)
        or not exists (select from ledger_data.withdrawal(r.tenant_id, 'claim', c.claim_id))
    )
$$;
