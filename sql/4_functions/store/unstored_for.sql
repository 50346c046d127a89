-- The claims and entities that have no stored view for a reading.
create or replace function ledger_data.unstored_for(r ledger_data.reading) returns table (claim_no bigint, entity_id text)
language sql stable as $$
    select u.claim_no, u.entity_id from ledger_data.unstored_views u
    where u.tenant_id = r.tenant_id and u.scopes[1] = any(r.scopes) and u.scopes <@ r.scopes and not u.widest <@ r.scopes
$$;
