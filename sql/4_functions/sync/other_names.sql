-- The documents, within these scopes, that renames link with these, and that hold nothing of their own: those that are
-- deleted, and old names that were not pruned and still show the text that was carried over.
create or replace function ledger_data.other_names(p_tenant text, p_scopes text[], p_ids text[]) returns text[]
language plpgsql stable as $$
declare
    v_reached text[] := '{}';
    v_next text[] := p_ids;
    v_earlier text[];
begin
    while v_next <> '{}' loop
        v_earlier := array(
            select d.renamed_from from ledger_data.documents d, ledger_data.latest_text(p_tenant, d.renamed_from) shown
            where d.tenant_id = p_tenant and d.document_id = any(v_next) and d.renamed_from is not null and d.scopes <@ p_scopes
                and (shown.length = 0 or exists (
                    select from ledger_data.revisions v
                    where v.tenant_id = p_tenant and v.document_id = d.document_id and v.revision = shown.revision offset 0
                ))
        );
        v_next := array(
            select linked.document_id from (
                select document_id, scopes from ledger_data.documents where tenant_id = p_tenant and document_id = any(v_earlier)
                union
                select d.document_id, d.scopes from ledger_data.documents d, ledger_data.is_deleted(p_tenant, d.document_id) x
                where d.tenant_id = p_tenant and d.renamed_from = any(v_next) and x.is_deleted
            ) linked
            where linked.scopes <@ p_scopes and linked.document_id not in (select unnest(p_ids || v_reached))
        );
        v_reached := v_reached || v_next;
    end loop;
    return v_reached;
end
$$;
