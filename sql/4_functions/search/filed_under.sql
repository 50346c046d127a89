-- The passages filed under these names or titles, with the number of their documents. A key with too many to tell much has none.
create or replace function ledger_data.filed_under(r ledger_data.reading, p_keys text[])
returns table (key text, chunk_no bigint, documents bigint)
language sql stable as $$
    select term collate "default", unnest(chunk_nos), documents from (
        select term, array_agg(item_no) as chunk_nos, count(distinct document_no) as documents
        from (
            select term, item_nos, document_nos, sum(items) over (partition by term) as total
            from ledger_data.search_postings
            where tenant_id = r.tenant_id and kind = 'passage' and term = any(p_keys) and scopes <@ r.scopes
        ) lists, lateral (select unnest(item_nos) as item_no, unnest(document_nos) as document_no) filed
        where total <= 500
        group by term
    ) counted
    where documents <= 30
$$;
