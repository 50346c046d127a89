create or replace function ledger_data.enqueue_resolution(p_tenant text, p_entity_ids text[]) returns void
language plpgsql as $$
declare
    v_name_nos bigint[];
    v_extracted bigint[];
begin
    select array_agg(name_no order by name_no), array_agg(name_no order by name_no) filter (where is_extracted)
    into v_name_nos, v_extracted
    from ledger_data.entity_names where tenant_id = p_tenant and entity_id = any(p_entity_ids);
    perform ledger_data.enqueue(p_tenant, 'resolve', v_name_nos, p_size => 256);
    perform ledger_data.enqueue(p_tenant, 'resolve', v_extracted, p_size => 256, p_settings => jsonb_build_object('model', model))
    from ledger_data.models(p_tenant) model;
end
$$;
