-- known_claims, less the retracted. One that raced the withdrawal of its origin may not have that state yet.
create or replace function ledger_data.unwithdrawn_claims(r ledger_data.reading, p_claim_nos bigint[])
returns setof ledger_data.known_claim
language sql stable as $$
    select k.* from ledger_data.known_claims(r, p_claim_nos) k
    cross join ledger_data.origin_stands(r.tenant_id, k.document_id, k.extractor_version, r.known_at, k.scopes)
    where k.state <> 'retracted'
$$;
