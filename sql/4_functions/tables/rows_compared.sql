-- If a publication is its table's latest, and both it and the one before list their claims: a map from the id of each
-- listed claim to whether both list it, and the two revisions. Otherwise nulls.
create or replace function ledger_data.rows_compared(
    p_tenant text, p_document_id text, p_publication_no bigint, out in_both jsonb, out revision_nos bigint[]
)
language plpgsql stable as $$
declare
    v_nos bigint[];
begin
    select array_agg(record_no order by published_at desc, record_no desc), array_agg(revision_no) into v_nos, revision_nos
    from (
        select record_no, revision_no, published_at, claim_ids is not null as has_list from ledger_data.publications
        where tenant_id = p_tenant and document_id = p_document_id order by published_at desc, record_no desc limit 2
    ) last_two
    having count(*) filter (where has_list) = 2;
    if v_nos[1] = p_publication_no then
        select coalesce(jsonb_object_agg(id, lists = 2), '{}') into in_both from (
            select id, count(distinct record_no) as lists from (
                select record_no, unnest(claim_ids) collate "C" as id from ledger_data.publications
                where tenant_id = p_tenant and record_no = any(v_nos)
            ) listed
            group by id
        ) counted;
    end if;
end
$$;
