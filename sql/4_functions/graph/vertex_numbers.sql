-- A map from each id to the number of its vertex.
create or replace function ledger_data.vertex_numbers(a ledger_data.audiences, p_label text, p_ids text[]) returns jsonb
language plpgsql as $$
begin
    insert into ledger_data.vertices (tenant_id, audience_no, label, id)
    select a.tenant_id, a.audience_no, p_label, unnest(p_ids)
    on conflict do nothing;
    return (
        select coalesce(jsonb_object_agg(id, vertex_no), '{}') from ledger_data.vertices
        where tenant_id = a.tenant_id and audience_no = a.audience_no and label = p_label and id = any(p_ids)
    );
end
$$;
