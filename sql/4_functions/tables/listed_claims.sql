-- Those of these claims on one document that a publication of it lists, or that one, as a map from their ids.
create or replace function ledger_data.listed_claims(p_claims ledger_data.claims[], p_publication_no bigint default null)
returns jsonb
language plpgsql stable as $$
declare
    v_tenant text := (p_claims[1]).tenant_id;
    v_document_id text := (p_claims[1]).document_id;
    v_asked jsonb := (select jsonb_object_agg(claim_id, true) from unnest(p_claims));
begin
    return coalesce((
        select jsonb_object_agg(id, true) from (
            select unnest(claim_ids) as id from ledger_data.publications
            where tenant_id = v_tenant and document_id = v_document_id and (record_no = p_publication_no) is not false
        ) listed
        where v_asked ? id
    ), '{}');
end
$$;
