-- The sets of scopes in which a target is stored. A source's claims go by their documents, on which they rest.
create or replace function ledger_data.targeted_scopes(p_tenant text, p_kind text, p_target text) returns table (scopes text[])
language sql stable as $$
    select scopes from ledger_data.targeted_documents(p_tenant, p_kind, p_target)
    union
    select scopes from ledger_data.claims where tenant_id = p_tenant and p_kind = 'claim' and claim_id = p_target
    union
    select scopes from ledger_data.claims where tenant_id = p_tenant and p_kind = 'extractor' and extractor_version = p_target
    union
    select d.scopes from (
        select document_id from ledger_data.entities
        where tenant_id = p_tenant and p_kind = 'extractor' and extractor_version = p_target
        union
        select document_id from ledger_data.events
        where tenant_id = p_tenant and p_kind = 'extractor' and extractor_version = p_target
    ) mention, lateral (
        select scopes from ledger_data.documents where tenant_id = p_tenant and document_id = mention.document_id offset 0
    ) d
$$;
