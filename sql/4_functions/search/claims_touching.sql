-- The visible claims with an entity at either end. The limit keeps a hub as cheap as any other entity.
create or replace function ledger_data.claims_touching(r ledger_data.reading, p_canonical_id text, p_limit integer)
returns table (claim_no bigint, document_id text)
language sql stable as $$
    select c.record_no, c.document_id from ledger_data.members(r, p_canonical_id) m, lateral (
        select record_no, document_id, scopes, entry_no from ledger_data.claims
        where tenant_id = r.tenant_id and subject_id = m.id
        union all
        select record_no, document_id, scopes, entry_no from ledger_data.claims
        where tenant_id = r.tenant_id and object_id = m.id
        offset 0
    ) c
    cross join ledger_data.known_by(r.tenant_id, c.entry_no, r.known_at)
    where c.scopes <@ r.scopes
    limit p_limit
$$;
