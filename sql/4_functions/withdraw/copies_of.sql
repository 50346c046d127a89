-- The documents, within these scopes, that hold a piece of one of these: the parts of a table, the text units that a
-- load of GraphRAG's output could not find in their originals, and what a renamed file left under its other names. They
-- are withdrawn with them.
create or replace function ledger_data.copies_of(p_tenant text, p_scopes text[], p_kind text, p_targets text[]) returns text[]
language plpgsql stable as $$
declare
    v_originals text[];
begin
    if p_kind is distinct from 'document' then
        return '{}';
    end if;
    v_originals := array(
        select unnest(p_targets)
        except
        select document_id from ledger_data.document_details
        where tenant_id = p_tenant and document_id = any(p_targets) and metadata ? 'graphrag_document_ids'
    );
    return ledger_data.parts_of(p_tenant, p_scopes, v_originals) || ledger_data.other_names(p_tenant, p_scopes, p_targets) || array(
        select distinct document_id from ledger_data.document_details
        where tenant_id = p_tenant and metadata ? 'graphrag_document_ids'
            and metadata -> 'graphrag_document_ids' ?| v_originals and scopes <@ p_scopes
    );
end
$$;
