-- Takes documents that are being erased out of the keyword index.
create or replace function ledger_data.forget_terms(p_tenant text, p_document_ids text[]) returns void
language plpgsql as $$
declare
    v_item_nos bigint[];
begin
    perform ledger_data.take_lock(p_tenant, 'index');
    v_item_nos := array(
        select item_no from ledger_data.search_items where tenant_id = p_tenant and document_id = any(p_document_ids)
    );
    perform ledger_data.unindex(p_tenant, v_item_nos);
end
$$;
